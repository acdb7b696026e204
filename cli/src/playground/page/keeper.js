// Decides what a field holds, and sees that nothing typed there is lost.
//
// An edited text is replaced only when the user asks. It then stays among the drafts, which the
// field's menu lists, and undo brings it back too. If the browser will not store it, the user is told.

import { Drafts, fingerprint, isEdited } from './drafts.js';
import { withLineFeeds } from './field.js';
import { Menu } from './menu.js';
import { Notice } from './notices.js';

/** In milliseconds. Storing a long text holds up the typing, so it is done less often. */
const saveDelay = text => 300 + text.length / 500;
/** Without a file or a draft, the page starts with the longest test that is no longer than this. */
const SAMPLE_LENGTH = 1000;
/** The server's limit. A longer file is refused before it is read. */
const MAX_FILE_MIB = 2;

function draftOf({ name, text }, isFile = false) {
  const clean = withLineFeeds(text);
  return { name, text: clean, base: fingerprint(clean), isFile };
}

export class Keeper {
  #field;
  #noun;
  #drafts;
  #menu;
  #origin;
  #news;
  #warning;
  #draft = { text: '' };
  /** What the server offers: see `follow`. */
  #offer = { tests: [] };
  /** The project and the file's name, as this tab last saw them. */
  #setting;
  #timer = null;

  /** `noun` is what the field holds, and `bar` has its menu and the place for its origin. */
  constructor(field, noun, bar) {
    this.#field = field;
    this.#noun = noun;
    this.#drafts = new Drafts(noun);
    this.#menu = new Menu(bar.querySelector('select'));
    this.#origin = bar.querySelector('.origin');
    this.#news = new Notice(bar, { canBeClosed: true });
    this.#warning = new Notice(bar);
    field.addEventListener('edit', () => this.#takeEdit());

    const restored = this.#drafts.restore();
    this.#setting = restored?.setting;
    if (restored) this.#load(restored.draft);

    for (const type of ['storage', 'visibilitychange', 'pagehide']) {
      addEventListener(type, () => {
        this.#save();
        if (!document.hidden) this.#fillMenu();
      });
    }
    addEventListener('beforeunload', event => {
      this.#save();
      if (!this.#drafts.areSaved) event.preventDefault();
    });
  }

  /** Takes what the server offers now: the name of its `project`, a `file`, and `tests`. */
  follow({ project, file, tests = [] }) {
    const old = this.#offer;
    this.#offer = { project, file, tests };
    const setting = JSON.stringify([project, file?.name]);
    const isUntouched = !this.#draft.name && !this.#draft.time;
    if (file?.fault) {
      if (file.fault !== old.file?.fault) this.#news.show(file.fault);
    } else if (setting !== this.#setting || (isUntouched && tests.length > 0)) {
      this.#setting = setting;
      this.#start();
    } else if (file && file.text !== old.file?.text) {
      this.#followFile(draftOf(file, true), Boolean(old.file));
    }
    this.#save();
    this.#fillMenu();
  }

  /** Loads a file from the user's disk: UTF-8, or what its byte order mark says. */
  async open(file) {
    try {
      if (file.size > MAX_FILE_MIB << 20) throw new Error(`the playground takes ${MAX_FILE_MIB} MiB of text`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.slice(0, 2)] ?? 'utf-8';
      this.#choose(draftOf({ name: file.name, text: new TextDecoder(encoding, { fatal: true }).decode(bytes) }));
    } catch (error) {
      this.#news.show(`Cannot load ${file.name}: ${error instanceof TypeError ? 'it is not UTF-8 text' : error.message}`);
    }
  }

  #start() {
    const { project, file, tests } = this.#offer;
    if (isEdited(this.#draft)) {
      if (file) this.#offerTo(`The playground was started with ${file.name}.`, draftOf(file, true));
      if (this.#draft.project) return;
      this.#draft.project = project;
      return this.#drafts.noteChange(this.#draft);
    }
    const last = this.#drafts.list().find(draft => draft.project === project);
    const samples = tests.filter(({ text }) => text.length <= SAMPLE_LENGTH);
    const [sample] = samples.sort((a, b) => b.text.length - a.text.length);
    const first = file ? draftOf(file, true) : (last ?? (sample && draftOf(sample)));
    if (first) this.#load(first);
    if (file && last && last.text !== first.text) this.#offerTo('Your last draft is in the menu.', last);
  }

  /** `isNews` is false after a reload, when the file may be as it was. */
  #followFile(now, isNews) {
    const { isFile, name, base, text } = this.#draft;
    if (!isFile || name !== now.name) {
      if (isNews) this.#offerTo(`${now.name} has changed.`, now);
    } else if (base === now.base) {
      this.#news.hide();
    } else if (text === now.text) {
      // The user has copied their edit into the file.
      this.#drafts.noteChange(Object.assign(this.#draft, now));
      this.#news.hide();
    } else if (isEdited(this.#draft)) {
      this.#offerTo(`${name} has changed. This is your edit of its older text.`, now);
    } else {
      const { area, selection } = this.#field;
      const { scrollLeft, scrollTop } = area;
      this.#load(now);
      const caret = Math.min(selection[0], now.text.length);
      this.#field.select(caret, caret);
      area.scrollTo(scrollLeft, scrollTop);
      this.#news.show(`${name} has changed, and was loaded again.`);
    }
  }

  #offerTo(message, draft) {
    this.#news.show(message, { 'Load it': () => this.#choose(draft) });
  }

  /** Loads what the user has asked for. */
  #choose(draft) {
    const old = this.#draft;
    this.#load(draft);
    if (isEdited(old)) this.#news.show(`Your ${this.#noun} is in the menu.`, { 'Bring it back': () => this.#choose(old) });
    this.#field.area.focus();
  }

  #load(draft) {
    let other = draft;
    const swap = () => {
      [this.#draft, other] = [other, this.#draft];
      this.#news.hide();
      queueMicrotask(() => {
        this.#save();
        this.#fillMenu();
      });
    };
    swap();
    this.#field.load(draft.text, swap);
  }

  #takeEdit() {
    const { text } = this.#field;
    if (text === this.#draft.text) return;
    Object.assign(this.#draft, { text, time: Date.now(), project: this.#offer.project ?? this.#draft.project });
    this.#drafts.noteChange(this.#draft);
    this.#timer ??= setTimeout(() => this.#save(), saveDelay(text));
  }

  #save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#drafts.save(this.#draft, this.#setting);
    const { name = '' } = this.#draft;
    this.#origin.textContent = this.#origin.title = name && isEdited(this.#draft) ? `${name}, edited` : name;
    if (this.#drafts.areSaved) this.#warning.hide();
    else this.#warning.show(`The browser's storage is full or switched off. Copy your ${this.#noun} before you leave the page.`);
  }

  #fillMenu() {
    const { file, tests } = this.#offer;
    const drafts = this.#drafts.list().filter(({ text }) => text !== this.#draft.text);
    const dateOf = time => new Date(time).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'short' });
    const labelOf = ({ text, time }) => `${dateOf(time)} · ${text.trimStart().slice(0, 40).replace(/\s+/g, ' ').toWellFormed()}`;
    const draftEntries = drafts.map(draft => [labelOf(draft), () => this.#choose(draft)]);
    this.#menu.fill({
      File: file?.name ? [[file.name, () => this.#choose(draftOf(file, true))]] : [],
      Drafts: drafts.length > 0 ? [...draftEntries, ['Delete these drafts…', () => this.#forget(drafts)]] : [],
      Tests: tests.map(test => [test.name, () => this.#choose(draftOf(test))]),
    });
  }

  #forget(drafts) {
    if (!confirm(`Delete the drafts in this menu? The ${this.#noun} that is shown stays.`)) return;
    this.#drafts.forget(drafts);
    this.#news.hide();
    this.#save();
    this.#fillMenu();
  }
}
