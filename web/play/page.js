// @ts-check
// Runs in the page before the game does. It takes over the page's clock, so that a slow machine plays the same game as a
// fast one, and minutes of play take seconds.

let [now, lastId, isDrawing, report] = [0, 0, false, "null"];
/** @type {Map<number, FrameRequestCallback>} */
const waiting = new Map();
performance.now = () => now;
globalThis.requestAnimationFrame = (/** @type {FrameRequestCallback} */ callback) => (waiting.set(++lastId, callback), lastId);
globalThis.cancelAnimationFrame = (/** @type {number} */ id) => void waiting.delete(id);

// With no graphics card, drawing is most of a frame's cost. So only the frames that are looked at are drawn.
const gl = /** @type {any} */ (WebGL2RenderingContext.prototype);
const drawing = ["drawArrays", "drawArraysInstanced", "drawElements", "drawElementsInstanced", "blitFramebuffer", "clear",
  "clearBufferfv", "clearBufferfi"];
for (const name of drawing) {
  const draw = gl[name];
  gl[name] = function (/** @type {unknown[]} */ ...words) {
    if (isDrawing) draw.apply(this, words);
  };
}

Object.assign(globalThis, { reportGame: (/** @type {string} */ json) => void (report = json) });

/** Runs frames of this many seconds each, and returns the game's last report.
 * @type {(frames: number, seconds: number, draws: boolean) => Promise<string>} */
async function runFrames(frames, seconds, draws) {
  isDrawing = draws;
  for (let frame = 0; frame < frames; frame++) {
    // The game's downloads and its input events need a turn between frames.
    await new Promise((done) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = done;
      port2.postMessage(null);
    });
    now += 1000 * seconds;
    const callbacks = [...waiting.values()];
    waiting.clear();
    callbacks.forEach((callback) => callback(now));
  }
  return report;
}
Object.assign(globalThis, { runFrames });
