import fc from 'fast-check';
import * as z from 'zod';

const TEXT = fc.oneof(
  fc.stringMatching(/^\w{1,8}$/),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('', '..', '-x', '__proto__', 'a\r\nb', '\x1b[2J', '$(x)', 'é'.repeat(300)),
);

const FORMATS = { uuid: fc.uuid({ version: 4 }), base64: fc.base64String() };

/** Values of a schema's shape, odd ones included. Some break a pattern or a limit. `known` gives those of fields by their name. */
export function valuesOf(schema, known = {}) {
  function from(node) {
    const options = node.anyOf ?? node.oneOf;
    if (options) return fc.oneof(...options.map(from));
    if ('const' in node || node.enum) return fc.constantFrom(...(node.enum ?? [node.const]));
    const min = node.minimum ?? (node.exclusiveMinimum ?? -1e9) + 1;
    const max = node.maximum ?? 1e9;
    switch (node.type) {
      case 'object':
        return node.properties
          ? objectFrom(node)
          : fc.dictionary(TEXT, from(node.additionalProperties), { maxKeys: 3 });
      case 'array':
        return fc.array(from(node.items ?? {}), { minLength: node.minItems, maxLength: 3 });
      case 'string':
        return FORMATS[node.format] ?? TEXT;
      case 'integer':
      case 'number':
        return fc.oneof(fc.constantFrom(min, max), fc.nat(40));
      case 'boolean':
        return fc.boolean();
      default:
        return fc.jsonValue({ maxDepth: 2 });
    }
  }
  function objectFrom({ properties, required = [] }) {
    const fields = Object.entries(properties).map(([name, node]) => [
      name,
      (!node.format && known[name]) || from(node),
    ]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: required });
  }
  return from(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
}
