// Ask the server. A refusal becomes an Error with the server's own words.

export async function ask(route, question, signal) {
  const response = await send(route, question, signal);
  const answer = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  return answer;
}

/** Yield each answer of a route that sends several, one on a line. */
export async function* follow(route, question, signal) {
  const response = await send(route, question, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { done, value } = await reader.read().catch(() => lost(signal));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const answer of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (answer.error) throw new Error(answer.error);
      yield answer;
    }
  }
}

async function send(route, question, signal) {
  const request = question && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(question),
  };
  const response = await fetch(`api/${route}`, { ...request, signal }).catch(() => lost(signal));
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  throw new Error(answer.error ?? "The server failed; its terminal says why.");
}

function lost(signal) {
  signal?.throwIfAborted();
  throw new Error("The server does not answer. Is pencilzero serve still running?");
}
