// The published game: the player alone, which keeps its place in the browser.
"use strict";
/* global Player, embeddedStory, locate */

{
  const key = `nfg ${location.pathname}`;

  /** A browser may refuse to store anything, and the game goes on without. @param {() => string | null | void} use */
  const withStorage = (use) => {
    try {
      return use();
    } catch {
      return null;
    }
  };

  // Only play saves, so that opening a changed story does not write over what no longer replays.
  let hasLoaded = false;
  /** @type {Player} */
  const player = new Player(locate(document, ".player", HTMLElement), embeddedStory(), {
    isForWriters: false,
    onChange: () => hasLoaded && withStorage(() => localStorage.setItem(key, player.transcript)),
  });
  player.load(Player.steps(withStorage(() => localStorage.getItem(key)) ?? ""));
  hasLoaded = true;
  player.input.focus();
}
