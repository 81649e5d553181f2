// The page's state lives in its address, so that a view can be linked to, reloaded and gone back to.

class Address {
  // `show(state)` gets URLSearchParams: `pathway`, `direction`, `class`, `search`, `sort`, `only`, `among`.
  constructor(show) {
    this.show = show;
    window.addEventListener("popstate", () => show(this.state));
    document.addEventListener("click", (event) => this.follow(event));
  }

  get state() {
    return new URLSearchParams(location.hash.slice(1));
  }

  // An empty value removes its key. A step is a change that Back undoes.
  change(changes, { isStep = false } = {}) {
    const state = this.state;
    for (const [key, value] of Object.entries(changes)) state.set(key, value);
    const kept = new URLSearchParams([...state].filter(([, value]) => value));
    if (`${kept}` === `${this.state}`) return;
    history[isStep ? "pushState" : "replaceState"](null, "", `#${kept}`);
    this.show(kept);
  }

  // A link within the page changes what it names, and keeps the rest. "#cohort" names a section.
  follow(event) {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const target = link.hash.slice(1);
    const named = target.includes("=")
      ? Object.fromEntries(new URLSearchParams(target))
      : { section: target };
    this.change({ ...NO_PATHWAY, ...named }, { isStep: true });
    if (named.section) this.scroll();
  }

  scroll() {
    document.getElementById(this.state.get("section"))?.scrollIntoView();
  }
}

const NO_PATHWAY = { pathway: "", direction: "", class: "" };

// `which` may name a `direction` and a `class`. Without them the pathway's best row opens.
function pathwayLink(pathway, text, which = {}) {
  const state = new URLSearchParams(Object.entries({ pathway, ...which }).filter(([, value]) => value));
  return element("a", { class: "opener", href: `#${state}`, "aria-haspopup": "dialog" }, text);
}
