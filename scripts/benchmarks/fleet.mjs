// For scripts/bench: merges the records of a made-up company.
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const MINUTE = 60 * 1000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR
const LIBRARY = "example.com/acme/rules"
const REPOSITORIES = ["shop", "payments", "search", "mobile", "billing", "infra"]

/** Each host, with the share of machines that have it. @type {[string, number][]} */
const HOSTS = [["claude", 0.9], ["codex", 0.5], ["copilot", 0.35], ["cursor", 0.2], ["gemini", 0.1]]

/** A rule has fewer than `rate` findings in one repository. `heeded` is the share of its warnings that are fixed. */
const RULES = [
  { id: "no-console-log", rate: 4, heeded: 0, staged: false },
  { id: "generated-files", rate: 2, heeded: 0, staged: false },
  { id: "no-secrets", rate: 1.1, heeded: 0, staged: false },
  { id: "no-any", rate: 3, heeded: 0.93, staged: true },
  { id: "no-db-mocks", rate: 1.6, heeded: 0.3, staged: true },
]

/** @param {string} words */
const hash = (words) => createHash("sha1").update(words).digest("hex")

/** Returns a number from 0 to 1 that depends only on the words. @param {(string | number)[]} words */
const draw = (...words) => parseInt(hash(words.join(" ")).slice(0, 8), 16) / 2 ** 32

/** @param {number} machine @param {number} at */
const hostsOf = (machine, at) =>
  HOSTS.map(([host, share]) => {
    const found = draw(machine, host) < share
    const obstacle = found && host === "codex" && draw(machine, "stopped") < 0.05 ? "setting" : null
    return { host, found, installed: true, scope: "managed", works: !obstacle, obstacle, last_ran: found ? at - HOUR : null, last_failed: null }
  })

/** @param {number} machine @param {number} at */
const libraryOf = (machine, at) => {
  const ref = machine % 25 === 1 ? "pilot" : "stable"
  const isBehind = ref === "stable" && draw(machine, "behind") < 0.05
  return {
    name: LIBRARY, ref, scope: "managed", repository: null, in_force: true, commit: hash(isBehind ? "earlier" : ref),
    committed_at: null, updated_at: at - (isBehind ? 3 * DAY : MINUTE), age_days: isBehind ? 3 : 0, failed_at: null, clone_is_gone: false,
  }
}

/** @param {typeof RULES[number]} rule @param {string} seed @param {number} sessions @param {number} at */
const countsOf = ({ id, rate, heeded, staged }, seed, sessions, at) => {
  const findings = Math.floor(draw(seed, id) * rate)
  const fixed = Array.from({ length: findings }).filter((_, n) => draw(seed, id, n) < heeded).length
  const stopped = staged ? 0 : findings
  const track = staged ? { fired: findings, sessions: Math.min(findings, 1), fixable: findings, fixed } : { blocked: findings }
  return { id, library: LIBRARY, staged, last_used: at, sessions, holds: 0, refusals: stopped, findings, stopped, mended: fixed, track_record: track }
}

/** @param {number} machine @param {number} now */
const recordOf = (machine, now) => {
  const at = now - Math.floor(draw(machine, "away") < 0.02 ? 12 * DAY : draw(machine, "time") * 10 * MINUTE)
  const repositories = [0, 1].map((n) => {
    const repository = `example.com/acme/${REPOSITORIES[(machine + n) % REPOSITORIES.length]}`
    const sessions = 4 + Math.floor(draw(machine, repository) * 30)
    return { repository, sessions, rules: RULES.map((rule) => countsOf(rule, `${machine} ${n}`, sessions, at)) }
  })
  const [lifted, reason, liftedAt] =
    machine % 250 === 14
      ? ["no-secrets", "False alarm on a test fixture", at - 20 * MINUTE]
      : ["generated-files", "Hotfix: the generator is broken", at - 2 * DAY]
  const lift = { repository: repositories[0].repository, switch: lifted, until: liftedAt + HOUR, reason }
  const lifts = machine % 125 === 14 ? [lift] : []
  const number = String(machine).padStart(3, "0")
  return {
    version: 1, machine: `${machine % 3 === 0 ? "linux" : "mac"}-${number}`, user: `dev-${number}`, at,
    inforce: draw(machine, "version") < 0.03 ? "0.2.0" : "0.3.0", since: at - 30 * DAY,
    hosts: hostsOf(machine, at), libraries: [libraryOf(machine, at)],
    switches: lifts.filter(({ until }) => until > at), switch_uses: lifts.map((one) => ({ at: liftedAt, on: false, ...one })),
    repositories,
  }
}

/** Writes one file for each machine. @param {string} folder @param {number} machines */
export const writeRecords = (folder, machines) => {
  mkdirSync(folder, { recursive: true })
  const now = Date.now()
  for (let machine = 1; machine <= machines; machine++) {
    writeFileSync(join(folder, `${machine}.json`), `${JSON.stringify(recordOf(machine, now))}\n`)
  }
}

/**
 * @param {object} bench
 * @param {string} bench.inforce
 * @param {string} bench.scratch
 * @param {(commands: { command: string }[], rounds: number, runs: number) => number[]} bench.time
 * @param {(work: string, a: number, b: number, limit: number) => void} bench.ratio
 */
export const fleet = ({ inforce, scratch, time, ratio }) => {
  const commands = [10000, 1000].map((machines) => {
    const folder = join(scratch, `fleet-${machines}`)
    writeRecords(folder, machines)
    const merged = execFileSync(inforce, ["report", "--merge", folder, "--json"], { maxBuffer: Infinity })
    if (JSON.parse(merged.toString()).machines.length !== machines) throw new Error("the merge does not count the machines")
    return { command: `${inforce} report --merge ${folder} --html ${folder}.html` }
  })
  const [many, few] = time(commands, 5, 3)
  ratio("`report --merge --html`, 10,000 records against 1,000", many, few, 12)
}
