/**
 * Reads and fills the origin's localStorage and IndexedDB; package stored does the
 * cookies. It must be made before loads.js makes the clock wait for databases.
 * @param {Base} base
 * @param {boolean} isFirst whether this is the run's first document
 * @returns {FrameAgent}
 */
function storageOperations(base, isFirst) {
  const { open } = IDBFactory.prototype;
  const { transaction } = IDBDatabase.prototype;
  /** @type {(request: IDBRequest) => Promise<any>} */
  const resultOf = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  /** @param {IDBObjectStore} store */
  async function readStore(store) {
    const indexes = [...store.indexNames].map((name) => store.index(name)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
    const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    const { name, keyPath, autoIncrement } = store;
    return { name, keyPath, autoIncrement, indexes, keys: await toStored(keys), values: await toStored(values) };
  }

  /** @param {string} name */
  async function readDatabase(name) {
    /** @type {IDBDatabase} */
    const database = await resultOf(open.call(indexedDB, name));
    try {
      const stores = [...database.objectStoreNames].map((store) => readStore(transaction.call(database, store).objectStore(store)));
      return { name, version: database.version, stores: await Promise.all(stores) };
    } finally {
      database.close();
    }
  }

  /**
   * The browser opens a database for one caller after another, so the game finds it filled.
   * @param {Awaited<ReturnType<typeof readDatabase>>} stored
   */
  async function fillDatabase({ name, version, stores }) {
    const request = open.call(indexedDB, name, version);
    request.onupgradeneeded = () => {
      for (const { name, keyPath, autoIncrement, indexes, keys, values } of stores) {
        const store = request.result.createObjectStore(name, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        const ownKeys = keyPath === null ? fromStored(keys) : [];
        fromStored(values).forEach((/** @type {unknown} */ value, /** @type {number} */ i) => store.put(value, ownKeys[i]));
      }
    };
    (await resultOf(request)).close();
  }

  /** @type {Promise<unknown>} */
  let filling = Promise.resolve();
  return {
    fillStorage(/** @type {{local?: Record<string, string>, databases?: any[]}} */ { local = {}, databases = [] }) {
      if (!isFirst) return;
      const fill = async () => {
        for (const [name, text] of Object.entries(local)) localStorage.setItem(name, text);
        await Promise.all(databases.map(fillDatabase));
      };
      filling = fill().then(() => "", String);
    },
    /** Returns why the storage could not be filled, or nothing. */
    storageFailure: () => filling,

    async readStorage() {
      const local = Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i) ?? "").map((name) => [name, localStorage.getItem(name)]);
      const names = (await indexedDB.databases()).map((database) => database.name ?? "").sort();
      // A database cannot be opened while the game blocks its own upgrade of it.
      const reading = Promise.all(names.map(readDatabase)).catch(() => undefined);
      const databases = await Promise.race([reading, base.sleep(patience.worker).then(() => undefined)]);
      return { local: Object.fromEntries(local), databases: databases?.length ? databases : undefined, truncated: !databases };
    },
  };
}

/**
 * Turns a value from a database into one that JSON can hold. What JSON has no
 * form for becomes an array that starts with the name of its type.
 * @param {any} value
 * @param {unknown[]} [within] the objects that hold it
 * @returns {Promise<any>}
 */
async function toStored(value, within = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value !== "object") return [typeof value, String(value)];
  if (within.includes(value)) throw new TypeError("a value holds itself");
  const all = (/** @type {Iterable<unknown>} */ items) => Promise.all(Array.from(items, (item) => toStored(item, [...within, value])));
  const base64 = (/** @type {Uint8Array} */ bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (type === "Array" || type === "Set" || type === "Map") return [type, await all(value)];
  if (type === "Object") return [type, await all(Object.entries(value))];
  if (type === "Date") return [type, value.getTime()];
  if (type === "ArrayBuffer") return [type, base64(new Uint8Array(value))];
  if (ArrayBuffer.isView(value)) return [type, base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength))];
  if (value instanceof Blob) return ["Blob", base64(new Uint8Array(await readBlob.call(value))), value.type];
  throw new TypeError(`a ${type} cannot be stored`);
}

/** The browser's own, for which the clock does not wait. */
const readBlob = Blob.prototype.arrayBuffer;

/**
 * Undoes toStored.
 * @param {any} stored
 * @returns {any}
 */
function fromStored(stored) {
  if (!Array.isArray(stored)) return stored;
  const [type, content, mediaType] = stored;
  const bytes = () => Uint8Array.from(atob(content), (character) => character.charCodeAt(0)).buffer;
  /** @type {Record<string, () => unknown>} */
  const makers = {
    undefined: () => undefined,
    number: () => Number(content),
    bigint: () => BigInt(content),
    Array: () => content.map(fromStored),
    Set: () => new Set(content.map(fromStored)),
    Map: () => new Map(content.map(fromStored)),
    Object: () => Object.fromEntries(content.map(fromStored)),
    Date: () => new Date(content ?? NaN),
    ArrayBuffer: bytes,
    Blob: () => new Blob([bytes()], { type: mediaType }),
  };
  if (Object.hasOwn(makers, type)) return makers[type]();
  if (!/^(\w+\d+(Clamped)?Array|DataView)$/.test(type)) throw new TypeError(`${type} is no type of stored value`);
  return new /** @type {any} */ (window)[type](bytes());
}
