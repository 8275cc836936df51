// A talk in the app: its thumbnails, and its player. The address has the place as `stop`, such as talk-3.
export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".talk");
  holder.tell = (action, more = {}) => setTriggerValue("event", { action, ...more });
  holder.talk ??= Promise.all([...data.libraries.map(library), document.fonts.ready]).then(() => makeTalk(holder, data));
  holder.talk.then((talk) => holder.isConnected && talk.show(data.slides));
  return () => holder.talk.then((talk) => holder.isConnected || talk.end());
}

function makeTalk(holder, { kind, hasThumbnails, canBeEdited }) {
  const ending = new AbortController();
  const editing = {
    onEdit: (id) => holder.tell("edit", { id }),
    onRemove: (id) => holder.tell("remove", { id }),
    onOrder: (ids) => holder.tell("order", { ids }),
  };
  let slides = [];
  let player = null;
  let sorter = null;
  if (hasThumbnails) {
    element(holder, "button", "present", "Present").onclick = () => {
      if (!document.fullscreenElement) toggleFullScreen();
      begin(0);
    };
    sorter = makeSorter(holder, { onPlay: begin, ...(canBeEdited && editing) });
  }

  function addressWith(stop) {
    const address = new URL(location);
    if (stop) address.searchParams.set("stop", stop);
    else address.searchParams.delete("stop");
    return address;
  }

  function placeInAddress() {
    const stop = new URLSearchParams(location.search).get("stop") ?? "";
    return stop.startsWith(`${kind}-`) ? readPlace(stop.slice(kind.length + 1)) : null;
  }

  // One step for the browser's Back button. Going from slide to slide adds none.
  function begin(slide) {
    history.pushState(history.state, "", addressWith(`${kind}-${slide + 1}`));
    open({ slide });
  }

  function open(first) {
    const played = sorter?.slides() ?? slides;
    let stop = "";
    const onPlace = (place) => {
      stop = `${kind}-${writtenPlace(place)}`;
      history.replaceState(history.state, "", addressWith(stop));
    };
    const onLive = ({ slide }) => holder.tell("live", { id: played[slide].id, stop });
    const onClose = () => {
      history.replaceState(history.state, "", addressWith(null));
      if (document.fullscreenElement) document.exitFullscreen();
      close();
      holder.tell("close");
    };
    player?.close();
    sorter?.hide(true);
    document.body.classList.add("on-stage");
    player = playTalk(holder, played, { first, onPlace, onLive, onClose });
  }

  function close() {
    player?.close();
    player = null;
    document.body.classList.remove("on-stage");
    sorter?.hide(false);
  }

  function show(latest) {
    slides = latest;
    sorter?.show(slides);
    const place = placeInAddress();
    if (player) player.tell(); // the server may have written the address anew
    else if (place && slides.length) open(place);
  }

  const { pathname } = location;
  const followAddress = () => {
    const place = location.pathname === pathname && placeInAddress();
    if (!place) close();
    else if (player) player.go(place);
    else open(place);
  };
  window.addEventListener("popstate", followAddress, { signal: ending.signal });

  function end() {
    ending.abort();
    sorter?.show([]);
    close();
  }

  return { show, end };
}
