// Evidence: passages of the source, marked for whatever the judge is working on, such as an error
// or a sentence. It needs evidence.css and templates/judging/parts/evidence.html.
//
//   const evidence = new Evidence(form.querySelector(".source .prose"), {
//     onChange: (owner, excerpts) => {},  // keep them, and call `show` and `list` again
//     onNoOwner: () => {},                // words were selected while nothing could take them
//     onUndo: () => {},                   // the last change is to be taken back
//     say: (message) => {},
//   });
//   evidence.show(owner, excerpts);       // draws these; a selection now goes to `owner`, or null
//   evidence.list(ul, owner, excerpts);   // fills a list with buttons that find and remove each
//
// An owner is any value but null. An excerpt is {start, end, text}, as the server takes it.

import { Marking } from "./marking.js";
import { slice, withinTurns } from "./offsets.js";

const inTextOrder = (a, b) => a.start - b.start || a.end - b.end;

export class Evidence {
  #options;
  #template;
  #owner = null;
  #excerpts = [];
  #drawn = [];

  constructor(element, options) {
    this.#options = options;
    this.#template = element.closest("form").querySelector("template.evidence");
    this.marking = new Marking(element, {
      markLabel: this.#template.dataset.mark,
      onSelect: (span) => this.#add(withinTurns(element, span)),
      onRemove: (span) => this.#remove(this.#owner, this.#excerpts, span),
      onUndo: options.onUndo,
    });
  }

  show(owner, excerpts = []) {
    const isSame = JSON.stringify(excerpts) === JSON.stringify(this.#excerpts);
    this.#owner = owner;
    this.#excerpts = [...excerpts];
    // Drawing anew would end a selection that the judge has begun.
    if (isSame) return;
    const label = this.#template.dataset.name;
    this.#drawn = excerpts.map(({ start, end }) => ({ start, end, className: "evidence", label }));
    this.marking.draw(this.#drawn);
  }

  /** Scrolls the source to one of the excerpts that are shown, or to the first. */
  reveal(excerpt = this.#excerpts[0]) {
    const span = excerpt && this.#drawn.find((each) => !inTextOrder(each, excerpt));
    this.marking.marksOf(span)[0]?.scrollIntoView({ block: "nearest" });
  }

  focus() {
    this.marking.focus();
  }

  list(element, owner, excerpts = []) {
    const items = excerpts.map((excerpt) => {
      const item = this.#template.content.firstElementChild.cloneNode(true);
      const [words, drop] = item.children;
      words.textContent = words.title = excerpt.text;
      words.addEventListener("click", () => {
        this.show(owner, excerpts);
        this.reveal(excerpt);
      });
      drop.addEventListener("click", () => {
        element.closest("[tabindex]").focus({ preventScroll: true });
        this.#remove(owner, excerpts, excerpt);
      });
      return item;
    });
    element.classList.add("excerpts");
    element.replaceChildren(...items);
  }

  /** Says whether that changed anything. */
  #add(spans) {
    const { most, tooMany } = this.#template.dataset;
    if (this.#owner === null) return void this.#options.onNoOwner?.();
    const added = spans
      .filter((span) => this.#excerpts.every((each) => inTextOrder(each, span)))
      .map((span) => ({ ...span, text: slice(this.marking.text, span) }));
    if (!added.length) return false;
    if (this.#excerpts.length + added.length > most) return void this.#options.say?.(tooMany);
    this.#options.onChange(this.#owner, [...this.#excerpts, ...added].sort(inTextOrder));
    return true;
  }

  #remove(owner, excerpts, unwanted) {
    this.#options.onChange(owner, excerpts.filter((each) => inTextOrder(each, unwanted)));
  }
}
