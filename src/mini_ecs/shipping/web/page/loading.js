// Starts Pyodide with the game's packages, reporting progress and every failure.

const DOWNLOAD_SHARE = 0.85; // of the progress bar; the rest is for importing the game

/**
 * Count the bytes of every download, and call `fail` for one that fails. Returns a function that
 * stops watching.
 *
 * Pyodide reports no progress, and only logs a failed download or compilation before it waits
 * for ever. So the two browser functions that it uses are wrapped while it loads.
 */
function watchDownloads(count, fail) {
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;

  async function measure(body) {
    const reader = body.getReader();
    for (let part; !(part = await reader.read()).done; ) count(part.value.length);
  }
  globalThis.fetch = async (address, options) => {
    const failed = (error) => fail(new Error(`Cannot download ${address}: ${error.message}`));
    try {
      const response = await fetch(address, options);
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      measure(response.clone().body).catch(failed);
      return response;
    } catch (error) {
      failed(error);
      throw error;
    }
  };
  WebAssembly.instantiateStreaming = async (source, imports) => {
    try {
      const response = await source;
      return await (response.headers.get("content-type") === "application/wasm"
        ? instantiateStreaming(response, imports)
        : WebAssembly.instantiate(await response.arrayBuffer(), imports));
    } catch (error) {
      fail(new Error(`This browser cannot run Python: ${error.message}`));
      throw error;
    }
  };
  return () => {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  };
}

async function startPyodide(settings, env) {
  const indexURL = new URL(settings.runtime, location.href).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`).catch((error) => {
    throw new Error(`Cannot download ${indexURL}pyodide.mjs: ${error.message}`);
  });
  const pyodide = await loadPyodide({ indexURL, env, packages: settings.packages });
  // Pyodide's manual asks for this wherever SDL is used.
  pyodide._api._skip_unwind_fatal_error = true;
  const missing = settings.packages.filter((name) => !isLoaded(pyodide, name));
  if (missing.length) throw new Error(`Pyodide could not load ${missing.join(", ")}.`);
  return pyodide;
}

function isLoaded(pyodide, name) {
  const normalized = (text) => text.toLowerCase().replace(/[-_.]+/g, "-");
  return Object.keys(pyodide.loadedPackages).some((each) => normalized(each) === name);
}

/** Return Pyodide, with the game's files on its path. `report` takes a text and a share of 1. */
export async function loadPython(settings, env, report) {
  if (!globalThis.WebAssembly) throw new Error("This game needs a browser with WebAssembly.");
  let bytes = 0;
  function count(more) {
    bytes += more;
    const share = Math.min(1, bytes / settings.bytes);
    report(`Loading… ${(bytes / 1e6).toFixed(1)} MB`, DOWNLOAD_SHARE * share);
  }
  let stopWatching;
  const failure = new Promise((_, fail) => (stopWatching = watchDownloads(count, fail)));
  try {
    const parts = settings.archives.map(async (name) => (await fetch(name)).arrayBuffer());
    const loaded = Promise.all([startPyodide(settings, env), ...parts]);
    const [pyodide, ...archives] = await Promise.race([failure, loaded]);
    report("Starting…", (1 + DOWNLOAD_SHARE) / 2);
    await new Promise((resolve) => setTimeout(resolve, 30)); // Importing blocks the page's drawing.
    for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir: "/game" });
    pyodide.runPython("import sys; sys.path.insert(0, '/game')");
    pyodide.FS.chdir("/game");
    return pyodide;
  } finally {
    stopWatching();
  }
}
