// What every report has: pictures that can be moved, and a switch between light and dark.
"use strict";
/* global Viewer, locate */

for (const figure of document.querySelectorAll("section > .viewer")) {
  if (figure instanceof HTMLElement) new Viewer(figure);
}

locate(document, "#theme", HTMLElement).addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
