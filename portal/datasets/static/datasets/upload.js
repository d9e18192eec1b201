// Sends files in chunks. The server remembers how much of each it holds, so a dropped link, or the
// same file chosen again after a reload, carries on from there.
(() => {
  const form = document.querySelector("[data-upload]");
  const input = form.querySelector("input[type=file]");
  const zone = form.querySelector(".drop-zone");
  const token = form.elements.csrfmiddlewaretoken.value;
  const SMALLEST_CHUNK = 64 * 1024;
  const STALL_MS = 60000;
  const waiting = [];
  let beginUrl = null;
  let logUrl = null;
  let turn = Promise.resolve();
  let anyRefused = false;

  class Refusal extends Error {}

  function post(url, body, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      let watchdog;
      const alive = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => request.abort(), STALL_MS);
      };
      request.open("POST", url);
      request.setRequestHeader("Accept", "application/json");
      request.setRequestHeader("X-CSRFToken", token);
      request.upload.onprogress = (event) => {
        alive();
        onProgress?.(event.loaded);
      };
      request.onloadend = () => {
        clearTimeout(watchdog);
        const { status, response } = request;
        const kind = request.getResponseHeader("Content-Type") ?? "";
        if ([400, 507].includes(status) && kind.startsWith("text/plain")) reject(new Refusal(response));
        else if (status === 200 && kind === "application/json") resolve(JSON.parse(response));
        else if (status === 0 || status === 413 || status >= 500) reject(new Error("Link lost"));
        else reject(new Refusal("Not accepted. Reload the page, sign in and choose the file again."));
      };
      alive();
      request.send(body);
    });
  }

  async function untilAnswered(row, attempt) {
    for (let pause = 500; ; pause = Math.min(pause * 2, 15000)) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof Refusal) throw error;
        row.say("The link is down. Trying again…");
        await new Promise((resume) => setTimeout(resume, pause));
      }
    }
  }

  // Tells a file from its namesakes without reading gigabytes.
  async function keyOf(file) {
    const ends = await new Blob([file.slice(0, 65536), file.slice(-65536)]).arrayBuffer();
    const sum = new Uint8Array(ends).reduce((hash, byte) => (Math.imul(hash, 31) + byte) >>> 0, 0);
    return `${file.lastModified}-${sum}`;
  }

  function addRow(file) {
    const item = form.querySelector("template").content.firstElementChild.cloneNode(true);
    const [name, bar, status] = item.children;
    name.textContent = file.name;
    bar.max = file.size || 1;
    bar.setAttribute("aria-label", `Upload of ${file.name}`);
    form.querySelector(".uploads").append(item);
    return {
      say: (text) => (status.textContent = text),
      show(sent) {
        bar.value = sent;
        status.textContent = `${Math.floor((100 * sent) / file.size)}%`;
      },
      refuse(error) {
        anyRefused = true;
        item.classList.add("refused");
        status.setAttribute("role", "alert");
        status.textContent =
          error instanceof Refusal ? error.message : "It could not be read from this computer.";
      },
    };
  }

  async function begin(file, row) {
    const fields = new URLSearchParams({ name: file.name, size: file.size, key: await keyOf(file) });
    fields.set("log_name", form.elements.log_name?.value ?? "");
    if (form.elements.simulated?.checked) fields.set("simulated", "on");
    const url = beginUrl ?? (form.elements.into?.value || form.action);
    const upload = await untilAnswered(row, () => post(url, fields));
    // The first file makes the log; a reload must then come back to it.
    ({ begin_url: beginUrl, log_url: logUrl } = upload);
    history.replaceState(null, "", logUrl);
    if (upload.received < file.size) {
      row.show(upload.received);
      waiting.push({ file, row, upload });
    } else {
      row.show(file.size);
      row.say("Already here");
    }
  }

  async function send({ file, row, upload }) {
    let received = upload.received;
    let size = upload.chunk_bytes;
    while (received < file.size) {
      ({ received } = await untilAnswered(row, async () => {
        const chunk = await file.slice(received, received + size).arrayBuffer().catch(() => {
          throw new Refusal("It changed while it was being sent. Upload a copy of it.");
        });
        const url = `${upload.chunk_url}?offset=${received}&more=${waiting.length > 0}`;
        // Chunks shrink on a link that keeps dropping, and grow back on one that holds.
        const tried = size;
        size = Math.max(tried / 2, Math.min(SMALLEST_CHUNK, tried)) >> 0;
        const answer = await post(url, chunk, (sent) => row.show(received + sent));
        size = Math.min(tried * 2, upload.chunk_bytes);
        return answer;
      }));
      row.show(received);
    }
    row.say("Uploaded");
  }

  function accept(files) {
    // A log without a clock keeps the order of its files.
    files.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    const rows = files.map(addRow);
    form.classList.add("sending");
    const mine = (turn = turn.then(async () => {
      anyRefused = false;
      for (const [i, file] of files.entries()) await begin(file, rows[i]).catch(rows[i].refuse);
      for (let next; (next = waiting.shift()); ) await send(next).catch(next.row.refuse);
      if (turn !== mine) return;
      form.classList.remove("sending");
      if (!logUrl) return;
      if (!anyRefused) return location.assign(logUrl);
      Object.assign(form.querySelector("[data-onward]"), { href: logUrl, hidden: false });
    }));
  }

  input.addEventListener("change", () => {
    if (input.files.length) accept([...input.files]);
    input.value = "";
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    input.click();
  });
  // The whole page takes a drop: a near miss would otherwise open the file in the browser.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files.length) accept([...event.dataTransfer.files]);
  });
  // The page reloads when its job ends, which would cut an upload short.
  document.addEventListener("htmx:beforeRequest", (event) => {
    if (form.classList.contains("sending")) event.preventDefault();
  });
  addEventListener("beforeunload", (event) => {
    if (form.classList.contains("sending")) event.preventDefault();
  });
})();
