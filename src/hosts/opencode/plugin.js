// Written by `inforce install`, and removed by `inforce uninstall`.
// It forwards the host's events to inforce, and does nothing if that is missing.
import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"

const PROGRAM = "inforce"
/** @type {string} */
export const HOST = "opencode"

/** @typedef {{ text?: string, deny?: string, go_on?: string, notice?: string }} Reply */

/**
 * Makes the function that tells inforce of an event in a session. That function never throws.
 * @param {object} common The fields of every payload.
 * @param {(id: string) => Promise<string | undefined>} parentOf Finds the session that started a subagent's.
 */
export const connect = (common, parentOf) => {
  /** @type {Map<string, string | undefined>} */
  const parents = new Map()

  /** @param {string} id @returns {Promise<string>} The session of the main agent. */
  const rootOf = async (id) => {
    if (!parents.has(id)) parents.set(id, await parentOf(id).catch(() => undefined))
    const parent = parents.get(id)
    return parent ? rootOf(parent) : id
  }

  /** @param {string} event @param {string | undefined} id @param {object} fields @returns {Promise<Reply>} */
  const ask = async (event, id, fields = {}) => {
    try {
      if (!id) return {}
      const root = await rootOf(id)
      const payload = { session_id: root, agent_id: root === id ? undefined : id, ...common, ...fields }
      const printed = await new Promise((resolve) => {
        const options = { timeout: 20000, maxBuffer: 1 << 26 }
        const child = execFile(PROGRAM, ["hook", HOST, event], options, (_, out) => resolve(out))
        child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
      })
      return JSON.parse(printed) ?? {}
    } catch {
      return {}
    }
  }

  // The host starts the calls of one answer together. inforce must see an edit before the commit that follows it.
  let lastCall = Promise.resolve(/** @type {Reply} */ ({}))
  /** @type {typeof ask} */
  const askInOrder = (event, id, fields) => {
    if (event !== "before") return ask(event, id, fields)
    lastCall = lastCall.then(() => ask(event, id, fields))
    return lastCall
  }
  return askInOrder
}

/** Turns an attached file into a part of a prompt. A pasted image is no file, and gives none. @param {string} url */
export const attached = (url) => {
  try {
    return [{ file: fileURLToPath(url) }]
  } catch {
    return []
  }
}
