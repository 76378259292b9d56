// Uses an audit page as a person would, and prints what it saw. Arguments: Chromium, the page, a search.
import { chromium } from "playwright-core";

const [executablePath, file, search, picture] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, offline: true });
const seen = { problems: [] };
page.on("console", (message) => seen.problems.push(message.text()));
page.on("pageerror", (error) => seen.problems.push(error.message));
await page.goto(`file://${file}`);

seen.all = await page.textContent("#count");
seen.counts = await page.locator("#counts button").allTextContents();
seen.axis = await page.locator("#axis span").allTextContents();
seen.totals = await page.locator("#tool td").allTextContents();
seen.denials = await page.locator("#denials tr").allTextContents();
if (picture) await page.screenshot({ path: picture, fullPage: true });
await page.fill("#search", search);
seen.found = await page.textContent("#count");
await page.click("#log tr");
seen.details = await page.textContent("#log .details");
await page.fill("#search", "");
await page.selectOption("#tone", "denied");
seen.denied = await page.textContent("#count");
seen.elements = await page.locator("img, script").count();
seen.colours = [];
for (const colorScheme of ["light", "dark"]) {
  await page.emulateMedia({ colorScheme });
  seen.colours.push(await page.evaluate(() => getComputedStyle(document.body).color));
}
console.log(JSON.stringify(seen));
await browser.close();
