/** The item at an index that is known to exist. A negative index counts from the end. */
export function itemAt<T>(list: { length: number; at(index: number): T | undefined }, index: number): T {
  const item = list.at(index);
  if (item === undefined) throw new RangeError(`A list of ${list.length} has no item ${index}.`);
  return item;
}
