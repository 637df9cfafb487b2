/** Whether a state's array meets a condition: that one of its fields holds one of some values. */
const meets = (array) => ([field, values]) => values.includes(array[field]);

/** Of some items with their conditions, those that apply to a state's array. */
const applying = (items, array) =>
  items.filter(([, conditions]) => conditions.every(meets(array))).map(([item]) => item);

/** All that a page needs to show a state. `views.py` explains where the conditions come from. */
function viewOf(state, array) {
  const { picture, captions, prompts, reasons, clickHint } = DATA.view;
  const shapes = picture && shapesOf(picture, array);
  const isRoll = state.toMove === CHANCE;
  const clicks = shapes && !isRoll ? clicksOf(state, shapes, applying(picture.clicks, array)) : [];
  const [seats = game.seats.map((_, seat) => `Seat ${seat}`)] = applying(DATA.view.seats, array);
  const [prompt = clickHint] = applying(prompts, array);
  const [reason = generalReason(state, seats)] = applying(reasons, array);
  const places = state.board();
  // A picture that was put together from the board plan cannot show what has no place on it.
  const unseen = shapes && !picture.isOwn ? describe(places, ({ shape }) => !shape) : [];
  const numbers = [`The state's numbers: ${places.map(({ mark }) => mark).join(" ")}`];
  return {
    svg: shapes && picture.head + shapes.map(({ svg }) => svg).join(""),
    text: (DATA.view.hasPlan ? describe(places) : numbers).join("\n") || "The board is empty.",
    caption: [...applying(captions, array), ...unseen].join(" ").trim(),
    seats,
    prompt: state.isOver || isRoll ? "" : clicks.length ? prompt : game.notation,
    reason: state.isOver ? reason : "",
    clicks,
  };
}

/** The picture's shapes, with those that do not apply left blank, or null if that is in doubt. */
function shapesOf({ shapes, known }, array) {
  const isInDoubt = ([, , conditions, target]) =>
    target === null && conditions.some(meets(array)) && !conditions.every(meets(array));
  if (!known.every(meets(array)) || shapes.some(isInDoubt)) return null;
  return shapes.map(([svg, after, conditions, target]) =>
    conditions.every(meets(array)) ? { svg: svg + after, target } : { svg: after },
  );
}

/** Each way to make a legal move by clicking on targets that are in the picture. */
function clicksOf(state, shapes, routes) {
  const [legal, targets] = [state.legalMoves(), new Set(shapes.map(({ target }) => target))];
  return routes
    .filter(([move, route]) => legal.includes(move) && route.every((name) => targets.has(name)))
    .map(([move, route]) => ({ move, targets: [...route] }));
}

/** A line for each mark with the places that hold it, and one for each number or note. */
function describe(places, isWanted = () => true) {
  const lines = new Map();
  places.forEach((place, index) => {
    const [, , empty, isListed] = DATA.fields[index];
    if (place.mark === empty || !isWanted(place)) return;
    const [key, word] = isListed ? [place.mark, place.name] : [place.name, place.mark];
    lines.set(key, `${lines.get(key) ?? `${key}:`} ${word}`);
  });
  return [...lines.values()];
}

function generalReason(state, seats) {
  const winner = seats[state.winner];
  if (winner === undefined) return "The game is over, and nobody has reached the goal.";
  return `${winner} has won. The goal was: ${game.goal}`;
}
