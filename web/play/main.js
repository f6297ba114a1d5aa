// @ts-check
// node main.js CHROMIUM SITE PICTURES [GAME...]
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import serve from "serve-handler";
import games from "../site/games.js";
import plans, { ENDLESS } from "./plans.js";
import { Player } from "./player.js";

const [executablePath, site, pictures, ...chosen] = process.argv.slice(2);
const devices = {
  desktop: { viewport: { width: 1280, height: 750 }, deviceScaleFactor: 1, hasTouch: false },
  phone: { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true },
};

const server = createServer((request, response) => serve(request, response, { public: site, cleanUrls: false }));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

/** Plays one game on one device, and says how it ended. @type {(name: string, device: keyof devices) => Promise<string>} */
async function play(name, device) {
  // With a scale factor that is only emulated, Chromium gives a canvas the wrong size in device pixels.
  const scale = `--force-device-scale-factor=${devices[device].deviceScaleFactor}`;
  const browser = await chromium.launch({ executablePath, args: [scale, "--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
  const page = await browser.newPage(devices[device]);
  /** @type {string[][]} */
  const [errors, modules] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (line) => (line.type() === "error" || line.text().includes("ERROR")) && errors.push(line.text()));
  page.on("request", (request) => request.url().endsWith(".wasm") && modules.push(request.url()));
  try {
    await page.addInitScript({ path: fileURLToPath(new URL("page.js", import.meta.url)) });
    await page.goto(`http://127.0.0.1:${port}/play.html?game=${name}`);
    const touch = devices[device].hasTouch ? await page.context().newCDPSession(page) : null;
    const it = new Player(page, touch, `${pictures}/${name}_${device}`);
    while (it.game?.phase !== "playing") await page.waitForTimeout(50).then(() => it.wait(0.1));
    await it.wait(0.2);

    assert.deepEqual(modules.map((url) => url.includes("_3d")), [Boolean(games[name].is3d)], "it loads the wrong module");
    const [canvas, screen] = [await it.boxOf("#game"), devices[device].viewport];
    assert(canvas.width * canvas.height > 0.75 * screen.width * screen.height, "the game does not fill the screen");
    const pixels = Number(await page.getAttribute("#game", "width"));
    assert.equal(pixels, canvas.width * devices[device].deviceScaleFactor, "the picture is not sharp");

    await plans[name](it);
    const { message, status } = it.game;
    assert.equal(it.game.phase, name in ENDLESS ? "playing" : "over");
    assert.deepEqual([await page.textContent("#ending"), await page.textContent("#status")], [message, status]);
    await it.photograph("end");
    const isFresh = () => it.game.phase === "playing" && (ENDLESS[name]?.(it) ?? it.game.score === 0);
    assert(!isFresh(), "a restart would not be seen");
    await it.tap("KeyR");
    for (let tries = 0; tries < 100 && !isFresh(); tries++) await page.waitForTimeout(50).then(() => it.wait());
    assert(isFresh(), "it does not restart");
    assert.deepEqual(errors, []);
    return `${Math.round(it.seconds)} s: ${message || status}`;
  } catch (error) {
    errors.forEach((line) => console.error(line));
    throw error;
  } finally {
    await browser.close();
  }
}

for (const name of chosen.length > 0 ? chosen : Object.keys(games)) {
  for (const device of /** @type {const} */ (["desktop", "phone"])) {
    try {
      console.log(`ok ${name} on a ${device}, after ${await play(name, device)}`);
    } catch (error) {
      console.error(`FAILED: ${name} on a ${device}: ${/** @type {Error} */ (error).message}`);
      process.exitCode = 1;
    }
  }
}
server.close();
