// For scripts/bench: replays a rule on a made-up history.
import { execFileSync } from "node:child_process"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const RULE = "---\nstatus: proposed\npaths: [src/**]\nforbid: ['console\\.log\\(']\n---\nUse the logger.\n"
/** One commit in this many adds a forbidden line. */
const EVERY = 50

/**
 * Returns a stream for `git fast-import`. The first commit adds the files, of 10 to 400 lines each. Each later one
 * changes five of them. One file in five is outside the rule's paths.
 * @param {number} files @param {number} commits
 */
const history = (files, commits) => {
  const texts = Array.from({ length: files }, (_, n) =>
    Array.from({ length: 10 + ((n * 37) % 391) }, (_, k) => `export const value${k} = compute(${n}, ${k})\n`),
  )
  const data = (/** @type {string} */ text) => `data ${text.length}\n${text}\n`
  const put = (/** @type {number} */ n) =>
    `M 644 inline ${n % 5 === 4 ? "tools" : "src"}/part${n % 97}/file${n}.ts\n${data(texts[n].join(""))}`
  const commit = (/** @type {number} */ at) =>
    `commit refs/heads/main\ncommitter bench <bench@example.invalid> ${1e9 + at} +0000\n${data(`Change ${at}`)}`

  const stream = [commit(0), ...texts.map((_, n) => put(n))]
  for (let at = 1; at <= commits; at++) {
    stream.push(commit(at))
    for (let k = 0; k < 5; k++) {
      const n = (((at * 131 + k * 17) * 5) % files) + k
      texts[n].splice(at % texts[n].length, 0, k === 0 && at % EVERY === 0 ? `console.log(${at})\n` : `work(${at})\n`)
      stream.push(put(n))
    }
  }
  return stream.join("")
}

/**
 * @param {object} bench
 * @param {string} bench.inforce
 * @param {string} bench.scratch
 * @param {NodeJS.ProcessEnv} bench.env
 * @param {(commands: { command: string, cwd: string }[], rounds: number, runs: number) => number[]} bench.time
 * @param {(work: string, a: number, b: number, limit: number) => void} bench.ratio
 */
export const replay = ({ inforce, scratch, env, time, ratio }, files = 2000, commits = 1000) => {
  const cwd = join(scratch, "history")
  mkdirSync(join(cwd, ".inforce/rules"), { recursive: true })
  writeFileSync(join(cwd, ".inforce/rules/no-log.md"), RULE)
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { env, cwd })
  execFileSync("git", ["fast-import", "--quiet"], { env, cwd, input: history(files, commits) })
  execFileSync("git", ["repack", "-adfq"], { env, cwd })
  execFileSync("git", ["reset", "--quiet", "--hard"], { env, cwd })

  const words = ["rule", "try", "no-log", "--commits", String(commits)]
  const found = JSON.parse(execFileSync(inforce, [...words, "--json"], { env, cwd }).toString())
  if (found.commits !== commits || found.stopped.length !== commits / EVERY) throw new Error("`rule try` does not judge the commits")
  const commands = [[inforce, ...words].join(" "), `git log -p HEAD~${commits}.. -- src`]
  const [ours, log] = time(commands.map((command) => ({ command, cwd })), 4, 3)
  ratio("`rule try` on 1,000 commits, against `git log -p` over the same paths", ours, log, 3)
}
