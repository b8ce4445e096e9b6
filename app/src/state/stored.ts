// What the browser keeps between visits. With storage blocked or damaged, a choice lasts for this visit.
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

/** Reads a plain text, after writing `given` if there is one. Null where there is none, or storage is forbidden. */
export function keptText(
  storage: "localStorage" | "sessionStorage",
  key: string,
  given?: string | null,
): string | null {
  try {
    if (typeof given === "string") globalThis[storage].setItem(key, given);
    return globalThis[storage].getItem(key);
  } catch {
    return null;
  }
}

export function readStored(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(`numalab.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** Says whether the browser took it. */
export function store(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(`numalab.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function forgetStored(key: string): void {
  localStorage.removeItem(`numalab.${key}`);
}

/** True while the browser refuses to keep the user's work, so that the page can say so. */
export const useStorageRefuses = create(() => false);

/**
 * Work that all tabs share. A change starts from what is stored at that moment, so that no tab undoes another's.
 * `read` gives the stored value without its damaged parts.
 */
export function sharedByTabs<T>(key: string, read: () => T) {
  const useValue = create<T>(read);
  let isUnsaved = false;
  const latest = () => (isUnsaved ? useValue.getState() : read());
  addEventListener("storage", () => useValue.setState(latest(), true));
  /** Says whether the browser took it. */
  function update(change: (value: T) => T): boolean {
    const value = change(latest());
    isUnsaved = !store(key, value);
    useValue.setState(value, true);
    useStorageRefuses.setState(isUnsaved, true);
    return !isUnsaved;
  }
  return { useValue, latest, update };
}

/** When it is full, as after a very long paste, the work goes on in memory. */
const tabStorage = {
  getItem: (name: string) => sessionStorage.getItem(name),
  removeItem: (name: string) => sessionStorage.removeItem(name),
  setItem: (name: string, value: string) => void keptText("sessionStorage", name, value),
};

/** Work of one tab. It outlasts Back and a reload, and is gone for the next person at this computer. */
export const keptInTab = <T>(name: string, first: T) =>
  create<T>()(persist(() => first, { name, storage: createJSONStorage(() => tabStorage) }));

export function storedList<T>(key: string, isWhole: (item: Partial<T> | null) => boolean): T[] {
  const list = readStored(key);
  return Array.isArray(list) ? list.filter(isWhole) : [];
}
