// For scripts/bench: what `syntax` costs, against the real ast-grep and against projects without it.
import { spawnSync } from "node:child_process"
import { appendFileSync, statSync } from "node:fs"
import { join } from "node:path"

/** @typedef {{ command: string, input?: string, cwd?: string, prepare?: string }} Timed */
/**
 * @typedef {object} Bench
 * @property {string} inforce
 * @property {string} scratch
 * @property {{ PATH?: string, HOME: string }} env
 * @property {(file: string, content: string) => string} write
 * @property {(root: string, ...words: string[]) => unknown} git
 * @property {(root: string, name: string) => { send: (fields: object) => string, start: () => unknown, timed: (fields: object) => Timed }} session
 * @property {(commands: Timed[], rounds: number, runs: number, clock?: "wall" | "cpu") => number[]} time
 * @property {(work: string, a: number, b: number, limit: number | null) => void} ratio
 * @property {(work: string, value: number, limit: number | null, detail: string) => void} row
 */

/** The last rule names no word that a file could lack, so every file has to be parsed. */
const RULES = [
  "{pattern: 'console.log($$$)'}",
  "{kind: predefined_type, regex: '^any$'}",
  "{pattern: '$F.only($$$)'}",
  "{pattern: 'fetch($$$)', not: {inside: {kind: try_statement, stopBy: end}}}",
  "{kind: await_expression, inside: {kind: for_in_statement, stopBy: end}}",
]

const SCRIPT = { tool_name: "Bash", tool_input: { command: "./build.sh" }, tool_use_id: "call" }
const BEFORE = { hook_event_name: "PreToolUse", ...SCRIPT }
const AFTER = { hook_event_name: "PostToolUse", ...SCRIPT, tool_response: { stdout: "", stderr: "" } }

/** A file has 1 to 20 functions of 8 lines. One in twenty has a match of each rule. @param {number} n */
const source = (n) => {
  const one = (/** @type {number} */ k) =>
    `export async function load${k}(id: string, options: Options<number>): Promise<Item[]> {\n` +
    `  const rows = await store.find({ id, page: ${n} })\n  if (rows.length === 0) {\n` +
    `    logger.info(\`nothing for \${id}\`)\n  }\n  return rows.map((row) => convert(row, options.scale))\n}\n\n`
  const matches = "it.only('a', async (a: any) => {\n  for (const b of a) await b\n  console.log(1)\n  fetch(a)\n})\n"
  return Array.from({ length: 1 + (n % 20) }, (_, k) => one(k)).join("") + (n % 20 === 0 ? matches : "")
}

/** @param {Bench} bench @param {number} files */
export const syntax = ({ inforce, scratch, env, write, git, session, time, ratio, row }, files = 2000) => {
  /** @param {string} name @param {string[]} keys Each holds the frontmatter of one rule. */
  const project = (name, keys) => {
    const root = join(scratch, name)
    keys.forEach((front, n) => write(join(root, `.inforce/rules/rule${n}.md`), `---\n${front}\n---\nAvoid pattern ${n}.\n`))
    for (let n = 0; n < files; n++) write(join(root, `src/part${n % 100}/file${n}.ts`), source(n))
    git(root, "init", "--quiet")
    // Otherwise git would read the files again that were written in the same second as its index.
    spawnSync("sleep", ["2"])
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "All")
    return root
  }
  const parsed = project("syntax", RULES.map((rule) => `paths: [src/**]\nsyntax: [${rule}]`))
  const plain = project("syntax-none", RULES.map((_, n) => `paths: [src/**]\nforbid: ['console\\.log${n === 0 ? "" : n}']`))

  RULES.forEach((rule, n) => write(join(scratch, `ast-grep/rules/${n}.yml`), `id: rule${n}\nlanguage: ts\nrule: ${rule}\n`))
  const config = write(join(scratch, "ast-grep/sgconfig.yml"), "ruleDirs: [rules]\n")
  const lines = [`${inforce} verify --all --json`, `ast-grep scan --config ${config} --json src`]
  const [report, found] = lines.map((line) => JSON.parse(spawnSync("sh", ["-c", line], { env, cwd: parsed }).stdout.toString()))
  if (found.length === 0 || report.findings.length !== found.length) throw new Error("`verify` and ast-grep do not find the same")
  // `verify` exits 1 for its findings, which hyperfine would take for a failure.
  const [ours, theirs] = time(lines.map((line) => ({ command: `sh -c '${line} || true'`, cwd: parsed })), 3, 2, "cpu")
  ratio("`verify --all` with five `syntax` rules, against `ast-grep scan`: CPU", ours, theirs, 1)

  /** The first shell call in a checkout, which changes one file. @param {string} root @param {string} name */
  const firstCall = (root, name) => {
    const { send, start, timed } = session(root, name)
    const file = join(root, "src/part1/file1.ts")
    start()
    send(BEFORE)
    appendFileSync(file, "console.log(2)\n")
    if (!(send(AFTER) + send({ hook_event_name: "PostToolBatch" })).includes("file1.ts")) throw new Error("the hook finds nothing")
    const line = (/** @type {object} */ fields) => {
      const { command, input } = timed(fields)
      return `${command} <${input} >/dev/null`
    }
    const call = [line(BEFORE), `echo 'work()' >>${file}`, line(AFTER)]
    const forget = [`git -C ${root} restore ${file}`, `rm -rf ${env.HOME}/.local/state/inforce ${env.HOME}/.cache/inforce`]
    forget.push(line({ hook_event_name: "SessionStart", source: "startup" }))
    const script = (/** @type {string} */ part, /** @type {string[]} */ steps) => `sh -e ${write(join(scratch, `${name}-${part}.sh`), steps.join("\n"))}`
    return { command: script("call", call), prepare: script("forget", forget) }
  }
  const [withSyntax, withForbid] = time([firstCall(parsed, "syntax"), firstCall(plain, "syntax-none")], 5, 5, "cpu")
  ratio("The first shell call in a checkout under `syntax`, against `forbid`: CPU", withSyntax, withForbid, 1.5)

  row("The program's size in MB", statSync(inforce).size / 1e6, 35, "")
}
