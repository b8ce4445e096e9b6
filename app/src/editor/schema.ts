// Turns the scenario's JSON Schema into the few kinds of field that the forms can draw.

export interface Option {
  value: string;
  label: string;
  help?: string;
}

export type Shape =
  | { type: "number"; integer: boolean; min: number | undefined; max: number | undefined }
  | { type: "text" }
  | { type: "switch" }
  | { type: "choice"; options: Option[] }
  | { type: "list"; numbers: boolean }
  | { type: "matrix" }
  | { type: "group"; fields: Field[] }
  | { type: "rows"; fields: Field[]; min: number; max: number };

export interface Field<S extends Shape = Shape> {
  name: string;
  label: string;
  help: string | undefined;
  unit: string | undefined;
  /** May be left empty, which removes the key. */
  optional: boolean;
  required: boolean;
  readOnly: boolean;
  default: unknown;
  /** It applies only while each of these siblings has the value given, or one of those listed. */
  when?: Record<string, unknown>;
  shape: S;
}

export type FieldOf<T extends Shape["type"]> = Field<Extract<Shape, { type: T }>>;

interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  readOnly?: boolean;
  const?: unknown;
  enum?: unknown[];
  oneOf?: Schema[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  minimum?: number;
  maximum?: number;
  "x-unit"?: string;
  "x-when"?: Record<string, unknown>;
}

export function is<T extends Shape["type"]>(field: Field, type: T): field is FieldOf<T> {
  return field.shape.type === type;
}

/** The fields of an object's schema. Those that no control fits are left to the text editor. */
export function readFields(schema: unknown): Field[] {
  const { properties = {}, required = [] } = schema as Schema;
  return Object.entries(properties).flatMap(([name, property]) => {
    const plain = withoutAlternatives(property);
    const shape = shapeOf(plain);
    if (!shape) return [];
    return {
      name,
      label: plain.title ?? words(name),
      help: plain.description,
      unit: plain["x-unit"],
      optional: allowsNull(property),
      required: required.includes(name),
      readOnly: plain.readOnly ?? false,
      default: plain.default ?? undefined,
      when: plain["x-when"],
      shape,
    };
  });
}

/** The field at a dotted key, such as `client.frames`. */
export function fieldAt(schema: unknown, key: string): Field | undefined {
  let fields = readFields(schema);
  let field: Field | undefined;
  for (const part of key.split(".")) {
    field = fields.find(({ name }) => name === part);
    fields = field && is(field, "group") ? field.shape.fields : [];
  }
  return field;
}

/** What a field offers, as a menu takes it. None unless it is a choice. */
export const choicesOf = (field: Field | undefined) =>
  field && is(field, "choice") ? field.shape.options.map((option) => ({ ...option, id: option.value })) : [];

export const applies = ({ when = {} }: Field, siblings: Record<string, unknown>) =>
  Object.entries(when).every(([name, values]) => [values].flat().includes(siblings[name]));

export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
}

function alternatives(schema: Schema): Schema[] {
  return schema.anyOf ?? schema.oneOf ?? [];
}

function allowsNull(schema: Schema): boolean {
  return [schema.type].flat().includes("null") || alternatives(schema).some(allowsNull);
}

/** Where a key may be a name or a table, as `machine` may, the document always holds the table. */
function withoutAlternatives(schema: Schema): Schema {
  const branches = alternatives(schema).filter((branch) => branch.type !== "null");
  const branch = branches.length === 1 ? branches[0] : branches.find((each) => each.properties);
  if (!branch) return schema;
  const { anyOf: _anyOf, oneOf: _oneOf, ...own } = schema;
  return { ...withoutAlternatives(branch), ...own };
}

function optionsOf(schema: Schema): Option[] {
  const own = (schema.enum ?? [schema.const])
    .filter((value) => typeof value === "string")
    .map((value) => ({
      value,
      label: (schema.enum ? undefined : schema.title) ?? words(value),
      help: schema.enum ? undefined : schema.description,
    }));
  return [...own, ...alternatives(schema).flatMap(optionsOf)];
}

function shapeOf(schema: Schema): Shape | undefined {
  const options = optionsOf(schema);
  if (options.length > 0) return { type: "choice", options };
  const type = [schema.type].flat().find((each) => each !== "null");
  switch (type) {
    case "integer":
    case "number":
      return { type: "number", integer: type === "integer", min: schema.minimum, max: schema.maximum };
    case "string":
      return { type: "text" };
    case "boolean":
      return { type: "switch" };
    case "object":
      return schema.properties && { type: "group", fields: readFields(schema) };
    case "array":
      return arrayShape(schema);
    default:
      return undefined;
  }
}

function arrayShape(schema: Schema): Shape | undefined {
  const item = schema.items && shapeOf(withoutAlternatives(schema.items));
  switch (item?.type) {
    case "group":
      return {
        type: "rows",
        fields: item.fields,
        min: schema.minItems ?? 0,
        max: schema.maxItems ?? Infinity,
      };
    case "list":
      return item.numbers ? { type: "matrix" } : undefined;
    case "number":
      return { type: "list", numbers: true };
    case "text":
    case "choice":
      return { type: "list", numbers: false };
    default:
      return undefined;
  }
}
