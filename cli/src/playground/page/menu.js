// A `select` whose entries are commands.

import { element } from './list.js';

const MOVING_KEYS = /^(Arrow.*|Home|End|Page.*|\S)$/;

export class Menu {
  #select;
  #commands = new WeakMap();

  /** The first option is the menu's title. */
  constructor(select) {
    this.#select = select;
    select.addEventListener('change', () => {
      const command = this.#commands.get(select.selectedOptions[0]);
      select.selectedIndex = 0;
      command?.();
    });
    // In a closed menu these keys would pick an entry that the user has not seen.
    select.addEventListener('keydown', event => {
      if (!MOVING_KEYS.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      select.showPicker?.();
    });
  }

  /** `groups` has a list for each heading, and an entry is a label and a function. */
  fill(groups) {
    const makeOption = ([label, command]) => {
      const option = new Option(label);
      this.#commands.set(option, command);
      return option;
    };
    const filled = Object.entries(groups).filter(([, entries]) => entries.length > 0);
    const made = filled.map(([label, entries]) => Object.assign(element('optgroup', '', ...entries.map(makeOption)), { label }));
    this.#select.replaceChildren(this.#select.options[0], ...made);
    this.#select.hidden = made.length === 0;
  }
}
