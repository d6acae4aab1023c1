// Keeps a folder of Pyodide's in-memory file system in the browser's IndexedDB, a file at a time,
// and passes each change to the game's other tabs.
//
// IndexedDB answers only later, but a game must know at once whether it has saved. So a change is
// also noted in localStorage, which is small but answers at once, until IndexedDB has taken it.
// One that does not fit there must fit in the room that the browser last said it had.

const STORE = "files";
const POLL_MILLISECONDS = 100;
const RETRY_MILLISECONDS = 2000;
const ENOSPC = 51; // as Emscripten numbers it
const LARGEST_NOTE = 5e6; // No browser's localStorage holds more.

function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Run something that the browser may refuse, and return undefined if it does. */
function attempt(action) {
  try {
    return action();
  } catch {}
}

function encode(changes) {
  return JSON.stringify([...changes], (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    if (value.length > LARGEST_NOTE) throw new RangeError("too large to note");
    let text = "";
    for (let i = 0; i < value.length; i += 8192) {
      text += String.fromCharCode.apply(null, value.subarray(i, i + 8192));
    }
    return text;
  });
}

function decode(note) {
  const bytesOf = (text) => new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return JSON.parse(note).map(([path, text]) => [path, text === null ? null : bytesOf(text)]);
}

export class SaveStore {
  #fs;
  #folder;
  #name;
  #report;
  #channel;
  #database = null;
  #healthy = true; // whether IndexedDB took the last change
  #room = 0; // in bytes
  #unsafe = false; // whether a pending change is in no storage at all
  #stamps = new Map(); // for each path, as it was last stored
  #pending = new Map(); // the bytes, or null for a deletion, that IndexedDB has yet to take
  #receiving = true; // While this is set, a write is not the game's.

  /** Fill `folder` with the stored files. `report` is given each error, and null after a success. */
  static async open(fs, folder, game, report) {
    const store = new SaveStore();
    [store.#fs, store.#folder, store.#report] = [fs, folder, report];
    store.#name = `mini_ecs/${game}`;
    fs.mkdirTree(folder);
    fs.mount({ mount: (mount) => store.#watch(fs.filesystems.MEMFS.mount(mount)) }, {}, folder);
    await store.#load().catch(report);
    store.#receiving = false;
    setInterval(() => store.flush(), POLL_MILLISECONDS);
    setInterval(() => store.#retry(), RETRY_MILLISECONDS);
    addEventListener("beforeunload", (event) => store.#unsafe && event.preventDefault());
    for (const name of ["pagehide", "visibilitychange"]) {
      addEventListener(name, () => store.flush(), { capture: true });
    }
    return store;
  }

  /** Store what has changed since the last time: renames, deletions and files that stay open. */
  flush() {
    const [before, now] = [this.#stamps, new Map(this.#scan(this.#folder))];
    const changed = [...before.keys(), ...now.keys()].filter((p) => before.get(p) !== now.get(p));
    if (changed.length) this.#store(changed);
  }

  async #load() {
    const opening = indexedDB.open(this.#name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "path" });
    const database = await resultOf(opening);
    this.#channel = new BroadcastChannel(this.#name);
    const noted = this.#noted();
    const reading = resultOf(database.transaction(STORE).objectStore(STORE).getAll());
    const loaded = reading.then((files) => {
      this.#receive([...files.map(({ path, bytes }) => [path, bytes]), ...noted]);
    });
    this.#channel.onmessage = ({ data }) => loaded.then(() => this.#receive(data));
    await Promise.all([loaded, this.#measure()]);
    this.#database = database; // Only now, so that files that were not read are never replaced.
    // A trial write finishes what an earlier visit noted, and shows early whether there is room.
    this.#commit(new Map([[`${this.#folder}/.trial`, new Uint8Array(1)]]));
  }

  async #measure() {
    const estimate = await navigator.storage?.estimate().catch(() => {});
    this.#room = estimate ? estimate.quota - estimate.usage : Infinity;
  }

  #retry() {
    this.#measure();
    if (!this.#healthy && this.#pending.size) this.#commit(new Map());
  }

  /** Have a node, and those made under it, store a written file when it is closed. */
  #watch(node) {
    const { mknod } = node.node_ops;
    node.node_ops = { ...node.node_ops, mknod: (...details) => this.#watch(mknod(...details)) };
    const close = ({ isWrite }) => {
      if (!isWrite || this.#receiving) return;
      queueMicrotask(() => this.flush()); // A rename usually follows.
      if (!this.#store([this.#fs.getPath(node)])) throw new this.#fs.ErrnoError(ENOSPC);
    };
    node.stream_ops = { ...node.stream_ops, close };
    return node;
  }

  #receive(changes) {
    this.#receiving = true;
    for (const [path, bytes] of changes) {
      this.#pending.delete(path);
      attempt(() => this.#fs.unlink(path));
      if (bytes) {
        this.#fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        this.#fs.writeFile(path, bytes);
      }
      this.#stamp(path);
    }
    this.#receiving = false;
  }

  /** Start to store these paths as they are now, and return whether they will be kept. */
  #store(paths) {
    const changes = new Map(paths.map((p) => [p, this.#stamp(p) ? this.#fs.readFile(p) : null]));
    if (!this.#database) return false;
    const kept = this.#commit(changes);
    if (kept) this.#channel.postMessage(changes);
    return kept;
  }

  #commit(changes) {
    for (const [path, bytes] of changes) this.#pending.set(path, bytes);
    const all = new Map([...this.#noted(), ...this.#pending]);
    const noted = attempt(() => (localStorage.setItem(this.#name, encode(all)), true));
    const note = attempt(() => localStorage.getItem(this.#name));
    const size = [...all.values()].reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
    this.#unsafe = !noted;
    const fail = (error) => {
      this.#healthy = false;
      this.#report(noted ? null : error);
    };
    let transaction;
    try {
      transaction = this.#database.transaction(STORE, "readwrite");
      const files = transaction.objectStore(STORE);
      for (const [path, bytes] of all) bytes ? files.put({ path, bytes }) : files.delete(path);
      transaction.onabort = () => fail(transaction.error ?? new Error("the write was cancelled"));
      transaction.oncomplete = () => {
        this.#healthy ||= [...all.values()].some(Boolean); // A deletion needs no room.
        if (this.#healthy) this.#report(null);
        for (const [path, bytes] of all) {
          if (this.#pending.get(path) === bytes) this.#pending.delete(path);
        }
        this.#unsafe &&= this.#pending.size > 0;
        if (note && localStorage.getItem(this.#name) === note) localStorage.removeItem(this.#name);
      };
      transaction.commit(); // At once, in case the page is closing.
    } catch (error) {
      attempt(() => transaction.abort()); // or half of a rename could be stored
      fail(error);
    }
    return noted || (this.#healthy && size <= this.#room);
  }

  #noted() {
    return attempt(() => decode(localStorage.getItem(this.#name))) ?? [];
  }

  /** Note the present state of a path, and return whether it is a file. */
  #stamp(path) {
    const stat = attempt(() => this.#fs.lstat(path));
    const isFile = Boolean(stat) && this.#fs.isFile(stat.mode);
    isFile ? this.#stamps.set(path, stampOf(stat)) : this.#stamps.delete(path);
    return isFile;
  }

  *#scan(folder) {
    for (const name of this.#fs.readdir(folder)) {
      if (name === "." || name === "..") continue;
      const path = `${folder}/${name}`;
      const stat = this.#fs.lstat(path);
      if (this.#fs.isDir(stat.mode)) yield* this.#scan(path);
      else if (this.#fs.isFile(stat.mode)) yield [path, stampOf(stat)];
    }
  }
}

function stampOf({ ino, size, mtime }) {
  return [ino, size, Number(mtime)].join();
}
