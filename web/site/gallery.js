// @ts-check
import games from "./games.js";

const template = /** @type {HTMLTemplateElement} */ (document.querySelector("template"));
for (const [name, { title, about }] of Object.entries(games)) {
  const card = document.importNode(template.content, true);
  card.querySelector("h2")?.append(title);
  card.querySelector("p")?.append(about);
  card.querySelector("img")?.setAttribute("src", `images/${name}.png`);
  card.querySelector(".play")?.setAttribute("href", `play.html?game=${name}`);
  card.querySelector(".demo")?.setAttribute("href", `play.html?game=${name}&demo`);
  card.querySelector(".source")?.setAttribute("href", `source/${name}.txt`);
  document.querySelector("main")?.append(card);
}
