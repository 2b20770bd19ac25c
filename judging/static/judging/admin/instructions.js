// Shows a draft's instructions as they are typed. The server renders them, as it will for judges.

const PAUSE_MS = 300;

const form = document.getElementById("study-form");
const source = form.elements.instructions;
const panel = document.getElementById("rendered");
const sample = panel.querySelector(".markdown");
const adopt = document.getElementById("adopt");

let timer, request, standard;

async function render() {
  request?.abort();
  request = new AbortController();
  const body = new FormData(form);
  body.set("_render", "1");
  let reply;
  try {
    const response = await fetch(location.href, { method: "POST", body, signal: request.signal });
    reply = await response.json();
  } catch {
    return;
  }
  sample.innerHTML = reply.html;
  sample.lang = source.lang = reply.language;
  sample.hidden = !reply.html;
  document.getElementById("unrendered").hidden = Boolean(reply.html);
  standard = reply.markdown;
  adopt.hidden = Boolean(source.value.trim()) || !standard;
  panel.hidden = false;
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(render, PAUSE_MS);
});

adopt.addEventListener("click", () => {
  if (!source.value.trim()) source.value = standard;
  source.focus();
  adopt.hidden = true;
});

render();
