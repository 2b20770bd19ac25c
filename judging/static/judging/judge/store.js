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
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix + start))
      .map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

export function survivesReload(key) {
  return !inMemory.has(key);
}
