// A modern server can mark a tool's parameters with x-mcp-header. Over HTTP, a call must then repeat
// those arguments as headers, which a stdio client knows nothing of.

const isHeaderName = (name) => typeof name === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(name);

function markedParameters(schema, path = []) {
  return Object.entries(schema?.properties ?? {}).flatMap(([key, property]) => {
    const name = property?.["x-mcp-header"];
    return isHeaderName(name) ? [{ name, path: [...path, key] }] : markedParameters(property, [...path, key]);
  });
}

function encode(text) {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

export class ParameterHeaders {
  #byTool = new Map();

  learn(tools) {
    for (const tool of Array.isArray(tools) ? tools : []) this.#byTool.set(tool?.name, markedParameters(tool?.inputSchema));
  }

  of(call) {
    const headers = {};
    for (const { name, path } of this.#byTool.get(call.name) ?? []) {
      const found = path.reduce((value, key) => value?.[key], call.arguments);
      const value = JSON.isRawJSON?.(found) ? found.rawJSON : found;
      if (["string", "number", "boolean"].includes(typeof value)) headers[`Mcp-Param-${name}`] = encode(String(value));
    }
    return headers;
  }
}
