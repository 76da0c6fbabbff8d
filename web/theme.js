// The switch between light and dark, which the browser remembers if it can.
"use strict";

{
  const [KEY, { style }] = ["nfg-theme", document.documentElement];
  try {
    style.colorScheme = localStorage.getItem(KEY) ?? "";
  } catch {
    // It follows the system, then.
  }
  document.querySelector("#theme")?.addEventListener("click", () => {
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(KEY, style.colorScheme);
    } catch {
      // It lasts until the page is closed.
    }
  });
}
