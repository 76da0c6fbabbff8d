// The published game: the player alone, which keeps its place in the browser.
"use strict";
/* global Player, Saves, Tapping, embeddedStory, locate */

{
  const saves = new Saves();

  /** A checksum of the story, by FNV-1a. */
  const edition = () => {
    let sum = 0x811c9dc5;
    for (const letter of locate(document, "#story", HTMLElement).innerHTML) {
      sum = Math.imul(sum ^ letter.charCodeAt(0), 0x01000193);
    }
    return (sum >>> 0).toString(16);
  };

  // Only what the reader does is saved, so to open a changed story writes over nothing.
  const open = () => {
    const { current, earlier } = saves.read();
    player.earlier = [];
    earlier.forEach((play) => player.shelve(play));
    if (current) player.resume(current);
    else player.load([]);
    player.refresh();
  };

  const catchUp = () => {
    if (!saves.hasChanged) return false;
    open();
    player.say("This is where the game has got to in another tab.", "remark");
    player.refresh();
    return true;
  };

  /** @type {Player} */
  const player = new Player(locate(document, ".player", HTMLElement), embeddedStory(), {
    isForWriters: false,
    edition: edition(),
    catchUp,
    onChange: () => tapping?.show(),
    save: () => {
      if (!saves.write(player.play, player.earlier)) player.status.textContent = "This browser is not saving the game.";
    },
  });
  const panel = document.querySelector(".tapping");
  /** @type {Tapping | null} */
  const tapping = panel && new Tapping(panel, player);
  addEventListener("storage", catchUp);
  open();
  if (!tapping) player.input.focus();
}
