// What every report has: pictures that can be moved.
"use strict";
/* global Viewer */

for (const figure of document.querySelectorAll("section > .viewer")) {
  if (figure instanceof HTMLElement) new Viewer(figure);
}
