// The browser's Back. The screens share one address, so it would leave the study. An entry of our
// own in the history takes the press instead.

const isOurs = () => history.state?.hantei === true;

/** `goBack` acts on the press, or gives false to let the judge leave. */
export function takeBrowsersBack(goBack) {
  let returning = false;
  // Browsers pass over an entry that was added before the judge did anything.
  const add = () => returning || isOurs() || history.pushState({ hantei: true }, "");
  addEventListener("click", add, true);
  addEventListener("keyup", add, true);
  // Our two entries are one page, and stepping between them must not scroll it.
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    returning = !isOurs() && goBack();
    if (returning) history.forward();
    else if (!isOurs()) history.back();
  });
}
