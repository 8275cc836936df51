// Streamlit draws the whole page again for each message of an answer, about five times a click.
// So after a person's action, React's work waits until the answer is whole, and is done once.
// A slow answer still shows step by step. Meanwhile the app is marked as busy.
const MOST_WAIT_MILLISECONDS = 250;
const AFTER_AN_ACTION_MILLISECONDS = 200;
// A ForwardMsg with an empty `session_status_changed`, which says that no script is running.
const END_OF_AN_ANSWER = "74,0";

function redrawOnceForEachAnswer() {
  const app = document.querySelector("[data-testid=stApp]");
  const { postMessage } = MessagePort.prototype;
  const { send } = WebSocket.prototype;
  const waitingPorts = [];
  let actedAt = -Infinity;
  let deadline = null;

  const release = () => {
    clearTimeout(deadline);
    app.ariaBusy = null;
    for (const port of waitingPorts.splice(0)) postMessage.call(port, null);
  };
  const releaseAtTheEnd = ({ data }) => {
    if (data.byteLength === 2 && new Uint8Array(data).join() === END_OF_AN_ANSWER) release();
  };

  // React starts the work that no click or key waits for by posting null to itself.
  MessagePort.prototype.postMessage = function (...message) {
    if (app.ariaBusy && message[0] === null) waitingPorts.push(this);
    else postMessage.apply(this, message);
  };
  WebSocket.prototype.send = function (message) {
    send.call(this, message);
    if (app.ariaBusy || performance.now() - actedAt > AFTER_AN_ACTION_MILLISECONDS) return;
    app.ariaBusy = "true";
    actedAt = -Infinity;
    deadline = setTimeout(release, MOST_WAIT_MILLISECONDS);
    this.addEventListener("message", releaseAtTheEnd);
    window.dispatchEvent(new Event("pathlens-asked"));
  };
  for (const type of ["pointerdown", "keydown"]) window.addEventListener(type, release, { capture: true });
  for (const type of ["pointerup", "keydown"]) {
    window.addEventListener(type, () => (actedAt = performance.now()), { capture: true });
  }
}
