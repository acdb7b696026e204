// What the user has typed, in the browser's storage.
//
// No entry is ever overwritten. A draft that changes is stored under a new key, and only then is its
// old key removed. So a write that fails loses nothing, and neither can one tab lose another's work:
// a tab that finds its key gone stores its draft again.

/** Short, and different for different texts, all but certainly. */
export function fingerprint(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 16777619) + text.charCodeAt(at)) | 0;
  return `${text.length}:${hash}`;
}

/** A browser may refuse any use of its storage, and another program on this port may have written to it. */
function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const read = (getStorage, key) => attempt(() => JSON.parse(getStorage().getItem(key)));

/**
 * A draft has its `text`, and once that is edited, the `time` and `project` of the last edit, and the
 * `key` that it was last stored under. One that began as a file or a test has that one's `name`, its
 * fingerprint as `base`, and `isFile` if it is the file that the server was started with.
 */
export const isEdited = ({ text, base }) => text !== '' && fingerprint(text) !== base;

export class Drafts {
  #name;
  /** The drafts whose text is newer than what is stored. */
  #unsaved = new Set();

  constructor(kind) {
    this.#name = `treewright.${kind}`;
  }

  /** Whether closing the tab would lose nothing. */
  get areSaved() {
    return this.#unsaved.size === 0;
  }

  /** Those of all tabs and projects, newest first, and each text once. */
  list() {
    const all = [...this.#unsaved, ...this.#stored()];
    const texts = new Set();
    return all.sort((a, b) => b.time - a.time).filter(({ text }) => !texts.has(text) && texts.add(text));
  }

  noteChange(draft) {
    this.#unsaved.add(draft);
  }

  /** Stores all that has changed. The tab also keeps its `current` draft and `setting` for a reload. */
  save(current, setting) {
    if (!this.#keys().includes(current.key)) this.#unsaved.add(current);
    for (const draft of this.#unsaved) {
      if (this.#store(draft)) this.#unsaved.delete(draft);
    }
    const keep = draft => attempt(() => !sessionStorage.setItem(this.#name, JSON.stringify({ draft, setting })));
    // Without room for the text the key will do, but an older text must not come back.
    if (!keep(current) && !keep({ key: current.key })) attempt(() => sessionStorage.removeItem(this.#name));
  }

  /** The `draft` and `setting` that this tab had before a reload, or null. */
  restore() {
    const { draft, setting } = read(() => sessionStorage, this.#name) ?? {};
    const stored = draft?.key && read(() => localStorage, draft.key);
    const whole = { ...stored, ...draft };
    if (typeof whole.text !== 'string') return null;
    if (whole.text !== stored?.text) this.#unsaved.add(whole);
    return { draft: whole, setting };
  }

  /** Deletes some of the list, and their copies. */
  forget(drafts) {
    const texts = new Set(drafts.map(draft => draft.text));
    for (const draft of this.#unsaved) if (texts.has(draft.text)) this.#unsaved.delete(draft);
    for (const { key, text } of this.#stored()) if (texts.has(text)) localStorage.removeItem(key);
  }

  #stored() {
    const entries = this.#keys().map(key => ({ ...read(() => localStorage, key), key }));
    return entries.filter(({ text }) => typeof text === 'string');
  }

  #keys() {
    return attempt(() => Object.keys(localStorage).filter(key => key.startsWith(`${this.#name}.`))) ?? [];
  }

  #store(draft) {
    const key = isEdited(draft) ? `${this.#name}.${crypto.randomUUID()}` : undefined;
    if (key && !attempt(() => !localStorage.setItem(key, JSON.stringify({ ...draft, key })))) return false;
    if (draft.key) attempt(() => localStorage.removeItem(draft.key));
    draft.key = key;
    return true;
  }
}
