// JavaScript rounds an integer above 2^53, which would turn a 64-bit id into another one. The SDK
// parses with JSON.parse, so that is made to keep the digits. Node 20 has no means for this.
export function keepLargeIntegers() {
  if (JSON.rawJSON === undefined) return;
  const parse = JSON.parse;
  const keep = (_, value, { source }) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? JSON.rawJSON(source) : value;
  JSON.parse = (text, reviver) => parse(text, reviver ?? (/[\s:,[-]\d{16}/.test(text) ? keep : undefined));
}
