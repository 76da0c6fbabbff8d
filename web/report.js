// Ties the report's findings, paths and pictures to its player.
"use strict";
/* global Player, Viewer, YOU, embeddedStory, locate, make */

{
  const story = embeddedStory();
  const dock = locate(document, "#player", HTMLElement);
  const toggle = locate(document, "#play", HTMLElement);
  const isWide = matchMedia("(width >= 62rem)");
  const each = (/** @type {string} */ selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);

  /** A copy of the map, which follows the player. */
  const inset = document.querySelector("#rooms svg")?.cloneNode(true);
  if (inset instanceof SVGSVGElement) locate(dock, ".inset", HTMLElement).append(inset);
  locate(dock, ".inset", HTMLElement).inert = true;

  /** @param {number} variable @param {number} value */
  const describe = (variable, value) => {
    const { kind, labels } = story.variables[variable];
    if (kind === "location") return `${value ? "in " : ""}${story.things[value].name}`;
    if (kind === "graph") return story.graphs.find((graph) => graph.variable === variable)?.nodes[value].name ?? "";
    return kind === "state" ? String(value === 1) : (labels?.[value] ?? String(value));
  };

  /** Where the player is, what they carry, and all else that has changed. */
  const showState = () => {
    const { state } = player.game;
    const isHeld = (/** @type {number} */ thing) => thing < story.things.length && state[thing] === YOU;
    const rows = [
      ["Room", story.things[state[YOU]].display],
      [
        "Carrying",
        story.things
          .filter((_, thing) => isHeld(thing))
          .map((thing) => thing.display)
          .join(", ") || "nothing",
      ],
    ];
    story.variables.forEach(({ name, kind, initial }, variable) => {
      const isNews = kind === "graph" || (state[variable] !== initial && !name.startsWith("once("));
      if (isNews && variable !== YOU && !isHeld(variable)) rows.push([name, describe(variable, state[variable])]);
    });
    const cells = rows.flatMap(([name, value]) => [
      make("dt", { textContent: name }),
      make("dd", { textContent: value }),
    ]);
    locate(dock, ".state dl", HTMLElement).replaceChildren(...cells);
  };

  const showChoices = () => {
    const button = (/** @type {string} */ textContent) =>
      make("button", { type: "button", textContent, onclick: () => player.type(textContent) });
    const list = locate(dock, ".choices div", HTMLElement);
    const hadFocus = list.contains(document.activeElement);
    list.replaceChildren(...player.game.choices().map(button));
    if (hadFocus) list.querySelector("button")?.focus();
  };

  const showPlace = () => {
    document.querySelectorAll(".here").forEach((shape) => shape.classList.remove("here"));
    for (const figure of each(".viewer[data-variable]")) {
      figure.querySelector(`[data-key="${player.game.state[Number(figure.dataset.variable)]}"]`)?.classList.add("here");
    }
    if (!(inset instanceof SVGSVGElement)) return;
    const here = inset.querySelector(`[data-key="${player.game.state[YOU]}"]`);
    if (!(here instanceof SVGGraphicsElement)) return;
    const { x, y } = Viewer.centre(here);
    here.classList.add("here");
    inset.setAttribute("viewBox", `${x - 270} ${y - 150} 540 300`);
  };

  /** The path that the reader last chose. @type {{ steps: Step[], showTurn: (turn: number) => void } | undefined} */
  let followed;
  const stepper = locate(dock, ".stepper", HTMLElement);
  const next = locate(stepper, ".next", HTMLElement);
  next.addEventListener("click", () => followed?.showTurn(player.steps.length));

  /** Offers the path's next turn, for as long as the play keeps to it. */
  const showNext = () => {
    const [steps, turn] = [followed?.steps ?? [], player.steps.length];
    const isOnPath = (/** @type {Step} */ { command, luck }, /** @type {number} */ place) =>
      command === steps[place].command && String(luck) === String(steps[place].luck);
    stepper.hidden = turn >= steps.length || !player.steps.every(isOnPath);
    if (stepper.hidden) return;
    next.textContent = `Next: ${steps[turn].command}`;
    locate(stepper, "span", HTMLElement).textContent = `turn ${turn} of ${steps.length - 1}`;
  };

  /** @type {Player} */
  const player = new Player(dock, story, {
    isForWriters: true,
    edition: "",
    onChange: () => {
      [showState, showChoices, showPlace, showNext].forEach((show) => show());
      document.querySelector(".path [aria-current]")?.removeAttribute("aria-current");
    },
  });

  /** What had the focus before the player took it. @type {Element | null} */
  let opener = null;
  const setPlaying = (/** @type {boolean} */ isPlaying) => {
    document.body.classList.toggle("playing", isPlaying);
    toggle.ariaExpanded = String(isPlaying);
    toggle.textContent = isPlaying ? "Hide player" : "Play";
  };
  const enterPlayer = () => {
    opener = document.activeElement;
    setPlaying(true);
    // On a phone, the prompt would bring up a keyboard over what there is to read.
    (isWide.matches ? player.input : player.log).focus({ preventScroll: true });
  };
  const leavePlayer = () => {
    if (!isWide.matches) setPlaying(false);
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
  toggle.addEventListener("click", () => (toggle.ariaExpanded === "true" ? setPlaying(false) : enterPlayer()));
  dock.addEventListener("keydown", ({ key }) => key === "Escape" && leavePlayer());
  locate(document, ".sections", HTMLElement).addEventListener("click", () => isWide.matches || setPlaying(false));

  for (const path of each(".path")) {
    const steps = Player.steps(path.dataset.transcript ?? "");
    const showTurn = (/** @type {number} */ last) => {
      followed = { steps, showTurn };
      player.replace(steps.slice(0, last + 1), last + 1 === steps.length ? path.dataset.moral : "");
      path.querySelectorAll("li button")[last - 1]?.setAttribute("aria-current", "step");
    };
    const playTo = (/** @type {number} */ last) => {
      enterPlayer();
      showTurn(last);
    };
    path.querySelector(".step-through")?.addEventListener("click", () => {
      playTo(0);
      next.focus();
    });
    const [details, list] = [locate(path, "details", HTMLDetailsElement), locate(path, "ol", HTMLElement)];
    const fillIn = () => {
      if (!details.open || list.hasChildNodes()) return;
      steps.slice(1).forEach(({ command }, turn) => {
        const button = make("button", { type: "button", textContent: command, onclick: () => playTo(turn + 1) });
        list.appendChild(make("li")).append(button);
      });
    };
    details.addEventListener("toggle", fillIn);
    fillIn();
    locate(path, ".replay", HTMLElement).addEventListener("click", () => playTo(steps.length - 1));
    path
      .closest(".finding")
      ?.querySelector("h3")
      ?.addEventListener("click", () => playTo(steps.length - 1));
  }

  const netChoice = document.querySelector("#net-choice");
  if (netChoice instanceof HTMLSelectElement) {
    const showNet = () => {
      const [template, holder] = [each("template.net")[netChoice.selectedIndex], locate(document, "#net", HTMLElement)];
      if (template instanceof HTMLTemplateElement) holder.replaceChildren(template.content.cloneNode(true));
      each("#net .viewer").forEach((figure) => new Viewer(figure));
    };
    netChoice.addEventListener("change", showNet);
    showNet();
  }

  const filter = document.querySelector("#filter");
  if (filter instanceof HTMLInputElement) {
    filter.addEventListener("input", () => {
      const wanted = filter.value.trim().toLowerCase();
      each("#conditions tbody tr").forEach((row) => (row.hidden = !row.textContent?.toLowerCase().includes(wanted)));
    });
  }

  setPlaying(isWide.matches);
  player.replace([]);
}
