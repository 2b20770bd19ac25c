// What this browser keeps for one judge: unsent answers, drafts and clocks.

const prefix = `hantei:${document.getElementById("screen").dataset.scope}:`;

// Where storage is blocked or full, values last as long as the page.
const inMemory = new Map();

export function read(key) {
  if (inMemory.has(key)) return inMemory.get(key);
  try {
    return JSON.parse(localStorage.getItem(prefix + key));
  } catch {
    return null;
  }
}

export function write(key, value) {
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
    inMemory.delete(key);
  } catch {
    inMemory.set(key, value);
  }
}

export function remove(key) {
  inMemory.delete(key);
  try {
    localStorage.removeItem(prefix + key);
  } catch {
    // It was never stored.
  }
}

export function keysStartingWith(start) {
  const keys = new Set(inMemory.keys());
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) keys.add(key.slice(prefix.length));
  } catch {
    // Nothing is stored.
  }
  return [...keys].filter((key) => key.startsWith(start));
}

/** Calls `listener` with each key that another tab writes or removes. */
export function watch(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(prefix) && listener(key.slice(prefix.length)));
}

export function survivesReload(key) {
  return !inMemory.has(key);
}
