// @ts-check
import games from "./games.js";
import sizes from "./size.js";

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const canvas = find("#game");

/** A button that holds a key down. @type {(key: [string, string]) => HTMLElement} */
function button([code, label]) {
  const element = Object.assign(document.createElement("button"), { textContent: label, value: code, tabIndex: -1 });
  for (const [cause, effect] of [["pointerdown", "keydown"], ["pointerup", "keyup"], ["pointercancel", "keyup"]]) {
    element.addEventListener(cause, (event) => {
      event.preventDefault();
      canvas.dispatchEvent(new KeyboardEvent(effect, { code, key: code }));
    });
  }
  return element;
}

/** Copies the game's words into the page. The game calls this in each frame. @type {(status: string, message: string) => void} */
function showWords(status, message) {
  for (const [selector, text] of [["#status", status], ["#ending", message]]) {
    const element = find(selector);
    if (element.textContent !== text) element.textContent = text;
  }
}
Object.assign(globalThis, { showWords });

/** Fetches a module, and moves the bar as it comes. @type {(module: "web_games" | "web_games_3d") => Promise<ArrayBuffer>} */
async function download(module) {
  const response = await fetch(`${module}_bg.wasm`);
  if (!response.ok || !response.body) throw new Error(`${response.url} gave ${response.status}`);
  const bar = Object.assign(find("progress"), { max: sizes[module], value: 0 });
  const counter = new TransformStream({
    transform(chunk, output) {
      bar.value += chunk.length;
      output.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

/** @type {(query: URLSearchParams) => Promise<void>} */
async function start(query) {
  const name = query.get("game") ?? "golf";
  if (!Object.hasOwn(games, name)) throw new Error(`there is no game called ${name}`);
  if (!document.createElement("canvas").getContext("webgl2")) throw new Error("this browser has no WebGL 2");
  const { title, touch, keys, is3d } = games[name];
  document.title = `Carom: ${title}`;
  find("#hint").append(touch);
  find("#source").setAttribute("href", `source/${name}.txt`);
  find("footer").append(...Object.entries({ ...keys, KeyR: "Restart" }).map(button));
  const module = is3d ? "web_games_3d" : "web_games";
  const { default: init, play } = await import(`./${module}.js`);
  await init({ module_or_path: await download(module) });
  play(name, query.has("demo"), "reportGame" in globalThis);
  find("#loading").hidden = true;
  canvas.focus();
}

document.addEventListener("contextmenu", (event) => event.target instanceof HTMLAnchorElement || event.preventDefault());
start(new URLSearchParams(location.search)).catch((error) => {
  find("#loading").textContent = `The game cannot start: ${error.message}`;
});
