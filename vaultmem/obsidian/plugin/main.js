// Shows what the vaultmem process computes, and holds none of its rules.
// Obsidian loads this one file as it is. Text from notes enters the page only as text, never as markup.
"use strict";

const obsidian = require("obsidian");
const { spawn } = require("child_process");
const { readFile } = require("fs/promises");
const { homedir } = require("os");
const { isAbsolute, join } = require("path");

/**
 * @typedef {{text: string, path: string, line: number, status: string, label: string, reason: string | null}} Passage
 * @typedef {Passage & {id: string | null, title: string, heading: string, date: string,
 *   pieces: [string, boolean][]}} Hit
 * @typedef {Passage & {id: string, created: string, valid_from: string | null, private: boolean,
 *   conflicts: {text: string, verdict: string}[]}} Memory
 * @typedef {{id: string, kind: string, reason: string, lead_in: string, choices: string[], memories: Memory[],
 *   sides: string[]}} Finding
 * @typedef {{findings: Finding[], count: number, paused: boolean}} Review
 * @typedef {{changes: {action: string}[], notices: string[]}} Report
 * @typedef {{id: string, status: string, label: string, why: string | null, layer: string,
 *   source: string | string[] | null, confirmed: string | null, lifespan: string, original: string | null,
 *   private: boolean, replaced: Memory[], replaced_by: Memory | null, disputed_by: Memory[]}} Why
 * @typedef {{result?: any, error?: string, question?: string, warnings: string[]}} Reply
 */

const RELATED = "vaultmem-related";
const REVIEW = "vaultmem-review";
const PYTHON_KEY = "vaultmem-python";
const MOST_RELATED = 8;
const PAGE = 3000; // characters around the cursor that related notes are found for
const HOW_TO_CONNECT =
  "Run “vaultmem connect obsidian” in a terminal, in this vault's folder, or name the Python that has vaultmem in " +
  "this plugin's settings. A Snap or Flatpak Obsidian may not be allowed to start it.";

// The process

/** The reply in a line, or null: a wrapper script may greet before it starts Python.
 * @param {string} line @returns {Reply | null} */
function replyIn(line) {
  try {
    const parsed = JSON.parse(line);
    return Array.isArray(parsed?.warnings) ? parsed : null;
  } catch {
    return null;
  }
}

/** One child process, which answers in order. It is started by the first request after it has died. */
class Server {
  /** @type {import("child_process").ChildProcessWithoutNullStreams | null} */
  child = null;
  /** @type {{resolve: (reply: Reply) => void, reject: (error: Error) => void}[]} */
  waiting = [];
  isClosed = false;

  /** @param {string} folder @param {() => Promise<string>} findPython */
  constructor(folder, findPython) {
    this.folder = folder;
    this.findPython = findPython;
  }

  /** @param {string} verb @param {object} args @returns {Promise<Reply>} */
  async send(verb, args) {
    const python = this.child ? "" : await this.findPython();
    if (this.isClosed) throw new Error("The vaultmem plugin is switched off.");
    this.child ??= this.start(python);
    this.child.stdin.write(JSON.stringify({ verb, arguments: args }) + "\n");
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** A read is safe to send again if the process dies under it; a write is not.
   * @param {string} verb @param {object} args */
  async read(verb, args = {}) {
    const reply = await this.send(verb, args).catch(() => this.send(verb, args));
    if (reply.error) throw new Error(reply.error);
    return reply.result;
  }

  /** @param {string} python */
  start(python) {
    // With -P and another working folder, no file of the vault can be imported or run.
    const child = spawn(python, ["-P", "-m", "vaultmem.obsidian", this.folder], { cwd: homedir(), windowsHide: true });
    /** @type {Server["waiting"]} */
    const waiting = []; // this child's own, since one that was stopped may still answer
    this.waiting = waiting;
    let unread = "";
    let errors = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = (unread + chunk).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) {
        const reply = replyIn(line);
        if (reply) waiting.shift()?.resolve(reply);
      }
    });
    child.stderr.setEncoding("utf8").on("data", (chunk) => {
      errors = (errors + chunk).slice(-2000);
    });
    /** @param {string} message */
    const fail = (message) => {
      if (this.child === child) this.child = null;
      for (const { reject } of waiting.splice(0)) reject(new Error(message));
    };
    child.stdin.on("error", () => {}); // "close" follows, and says more
    child.on("error", () => fail(`${python} was not found, or cannot be started. ${HOW_TO_CONNECT}`));
    child.on("close", (code) => {
      const cause = code === null ? "it was killed" : errors.trim().split("\n").pop();
      fail(`vaultmem stopped (${cause}). If that happens again: ${HOW_TO_CONNECT}`);
    });
    return child;
  }

  /** The process finishes what it was asked, and then exits. */
  stop() {
    this.child?.stdin.end();
    this.child = null;
  }
}

/** The Python that `vaultmem connect` named, or null. @returns {Promise<string | null>} */
async function connectedPython() {
  for (const folder of [process.env.XDG_CONFIG_HOME, join(homedir(), ".config")]) {
    if (!folder) continue;
    try {
      const { python } = JSON.parse(await readFile(join(folder, "vaultmem", "obsidian.json"), "utf8"));
      if (python) return python;
    } catch {
      // The next folder may have it.
    }
  }
  return null;
}

/** The Python to start. Never from the vault, where a clone or a sync could have put any path.
 * @param {obsidian.App} app */
async function findPython(app) {
  const python = app.loadLocalStorage(PYTHON_KEY) || (await connectedPython());
  if (!python) throw new Error(`vaultmem was not found on this machine. ${HOW_TO_CONNECT}`);
  if (!isAbsolute(python)) throw new Error(`“${python}” is not a full path. Mend it in this plugin's settings.`);
  return python;
}

// Pieces of the page

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} time */
const day = (time) => time.slice(0, 10);
/** @param {...(string | null | false | undefined)} parts */
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Stays for as long as it takes to read. @param {string} text */
const tell = (text) => void new obsidian.Notice(text, 4000 + 60 * text.length);

/** @param {HTMLElement} parent @param {string} title @param {string} [status] */
function addHead(parent, title, status) {
  const head = parent.createDiv("vaultmem-head");
  head.createSpan({ cls: "vaultmem-title", text: title });
  if (status) head.createSpan({ cls: "vaultmem-status", text: status, attr: { "data-status": status } });
  return head;
}

/** What a result's label says beyond its status. @param {{status: string, label: string}} result */
function caveat({ status, label }) {
  return label === status ? "" : label;
}

/** @param {HTMLElement} parent @param {Hit} hit @param {string} detail */
function addHit(parent, hit, detail) {
  const heading = hit.heading && hit.heading !== hit.title ? ` › ${hit.heading}` : "";
  const status = hit.status === "current" ? undefined : hit.status;
  const head = addHead(parent, (hit.title || "Memory") + heading, status);
  const words = parent.createDiv("vaultmem-words");
  for (const [text, isSearched] of hit.pieces) {
    if (isSearched) words.createEl("mark", { text });
    else words.appendText(text);
  }
  parent.createDiv({ cls: "vaultmem-detail", text: dotted(day(hit.date), caveat(hit), detail) });
  return head;
}

/** A button that cannot be pressed twice for one decision.
 * @param {HTMLElement} parent @param {string} label @param {() => Promise<unknown>} action */
function addButton(parent, label, action) {
  const button = new obsidian.ButtonComponent(parent).setButtonText(label);
  return button.onClick(async () => {
    button.setDisabled(true);
    await action();
    button.setDisabled(false);
  });
}

/** @param {string} verb @param {Report} report */
function summary(verb, { changes, notices }) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { action } of changes) counts.set(action, (counts.get(action) ?? 0) + 1);
  const counted = [...counts].map(([action, count]) => `${action} ${count}`);
  return [`${verb}: ${counted.join(", ") || "no changes"}.`, ...notices].join("\n");
}

/** @param {Memory} memory */
function savedMessage(memory) {
  const saved = memory.private ? "Remembered, in private." : "Remembered.";
  const verdicts = memory.conflicts.map((other) => `${other.verdict} “${other.text}”`);
  return [saved, ...verdicts].join("\n");
}

// Panes

/** A side pane that shows the newest answer, or what went wrong. */
class Pane extends obsidian.ItemView {
  latestRequest = 0;
  shown = "";

  /** @param {obsidian.WorkspaceLeaf} leaf @param {VaultmemPlugin} plugin */
  constructor(leaf, plugin) {
    super(leaf);
    this.plugin = plugin;
  }

  getViewType() {
    return "";
  }

  getDisplayText() {
    return "";
  }

  /** @template T @param {Promise<T>} answer @param {(data: T) => void} draw */
  async show(answer, draw) {
    this.latestRequest += 1;
    const request = this.latestRequest;
    this.contentEl.addClass("vaultmem-pane");
    if (!this.shown) this.contentEl.setText("Reading the vault…");
    const outcome = await answer.then(
      (data) => ({ data }),
      (error) => ({ problem: messageOf(error) }),
    );
    if (request !== this.latestRequest) return;
    // Drawing the same again would lose the focus, and a click that is under way.
    if (JSON.stringify(outcome) === this.shown) return;
    this.shown = JSON.stringify(outcome);
    this.contentEl.empty();
    if ("data" in outcome) return draw(outcome.data);
    this.contentEl.createDiv({ cls: "vaultmem-problem", text: outcome.problem });
    addButton(this.contentEl, "Try again", () => this.plugin.refresh());
  }

  /** @param {HTMLElement} parent @param {Passage} passage */
  addOpener(parent, passage) {
    const row = parent.createDiv({ cls: "vaultmem-hit", attr: { tabindex: 0, role: "link" } });
    row.addEventListener("click", (event) => this.plugin.open(passage, event));
    row.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.plugin.open(passage, event);
    });
    return row;
  }

  /** @param {HTMLElement} parent @param {Memory} memory @param {string} [label] */
  addMemory(parent, memory, label) {
    const row = this.addOpener(parent, memory);
    row.createDiv({ cls: "vaultmem-detail", text: dotted(label, day(memory.valid_from ?? memory.created)) });
    row.createDiv({ cls: "vaultmem-text", text: memory.text });
  }
}

class RelatedPane extends Pane {
  icon = "brain";

  getViewType() {
    return RELATED;
  }

  getDisplayText() {
    return "Related notes";
  }

  async onOpen() {
    this.follow();
  }

  follow() {
    return this.show(this.ask(), (found) => {
      if (found?.why) this.drawMemory(found.why);
      this.contentEl.createEl("h6", { text: "Related notes" });
      for (const hit of found?.hits ?? []) this.drawHit(hit);
      const text = found ? "Nothing related yet. Keep writing." : "Open a note to see what it touches.";
      if (!found?.hits.length) this.contentEl.createDiv({ cls: "pane-empty", text });
    });
  }

  /** @returns {Promise<{why: Why | null, hits: Hit[]} | null>} */
  async ask() {
    const view = this.plugin.currentNote();
    if (!view?.file) return null;
    const { editor, file } = view;
    const whole = editor.getValue();
    const cursor = editor.posToOffset(editor.getCursor());
    const start = Math.max(0, Math.min(cursor - PAGE / 2, whole.length - PAGE));
    // The process leaves out what the page links to, and only we know what the rest of a long note links to.
    const linked = whole.length > PAGE ? Object.keys(this.app.metadataCache.resolvedLinks[file.path] ?? {}) : [];
    const k = MOST_RELATED + Math.min(linked.length, 2 * MOST_RELATED);
    /** @type {[Hit[], Why | null]} */
    const [hits, why] = await Promise.all([
      this.plugin.server.read("suggest", { text: whole.slice(start, start + PAGE), path: file.path, k }),
      this.plugin.server.read("explain", { path: file.path }),
    ]);
    return { why, hits: hits.filter((hit) => !linked.includes(hit.path)).slice(0, MOST_RELATED) };
  }

  /** @param {Hit} hit */
  drawHit(hit) {
    const head = addHit(this.addOpener(this.contentEl, hit), hit, hit.reason ?? "");
    const button = new obsidian.ExtraButtonComponent(head).setIcon("link").setTooltip("Insert link");
    button.onClick(() => this.plugin.insertLink(hit));
    for (const type of ["click", "keydown"]) {
      button.extraSettingsEl.addEventListener(type, (event) => event.stopPropagation()); // or the row would open it
    }
  }

  /** @param {Why} why */
  drawMemory(why) {
    const card = this.contentEl.createDiv("vaultmem-card");
    addHead(card, "This memory", why.status);
    const facts = {
      Status: capitalised(caveat(why)),
      "Kept because": why.why,
      Lifespan: dotted(capitalised(why.layer), why.lifespan),
      Source: [why.source ?? []].flat().join(", "),
      Confirmed: why.confirmed && day(why.confirmed),
      "First said": why.original,
      Private: why.private && "No agent can see it",
    };
    for (const [label, text] of Object.entries(facts)) {
      if (!text) continue;
      const row = card.createDiv();
      row.createDiv({ cls: "vaultmem-detail", text: label });
      row.appendText(text);
    }
    if (why.replaced_by) this.addMemory(card, why.replaced_by, "Replaced by");
    for (const other of why.disputed_by) this.addMemory(card, other, "Disputed by");
    for (const other of why.replaced) this.addMemory(card, other, "Replaced");
    const buttons = card.createDiv("vaultmem-buttons");
    const args = { id: why.id };
    if (why.status !== "superseded") {
      addButton(buttons, "Confirm", () => this.plugin.change("confirm", args, () => "Confirmed."));
    }
    addButton(buttons, "Forget", () => this.plugin.change("forget", args, () => "Forgotten."));
  }
}

class ReviewPane extends Pane {
  icon = "list-checks";

  getViewType() {
    return REVIEW;
  }

  getDisplayText() {
    return "Memory review";
  }

  async onOpen() {
    this.list(this.plugin.review());
  }

  /** @param {Promise<Review>} review */
  list(review) {
    return this.show(review, ({ findings, count }) => {
      const part = count > findings.length ? `, the first ${findings.length} shown` : "";
      this.contentEl.createEl("h6", { text: count ? `${count} to review${part}` : "Review" });
      if (!count) this.contentEl.createDiv({ cls: "pane-empty", text: "Nothing waits for review." });
      for (const finding of findings) this.drawFinding(finding);
    });
  }

  /** @param {Finding} finding */
  drawFinding({ id, kind, reason, memories, sides, lead_in, choices }) {
    const card = this.contentEl.createDiv("vaultmem-card");
    addHead(card, capitalised(kind));
    card.createDiv({ cls: "vaultmem-text", text: reason });
    memories.forEach((memory, at) => this.addMemory(card, memory, capitalised(sides[at])));
    const buttons = card.createDiv("vaultmem-buttons");
    if (lead_in) buttons.createSpan({ text: lead_in });
    for (const choice of choices) {
      addButton(buttons, capitalised(choice), () => this.plugin.change("resolve", { finding_id: id, choice }));
    }
  }
}

// Dialogs and settings

/** @extends {obsidian.SuggestModal<Hit>} */
class RecallDialog extends obsidian.SuggestModal {
  /** @param {VaultmemPlugin} plugin */
  constructor(plugin) {
    super(plugin.app);
    this.plugin = plugin;
    this.setPlaceholder("Recall…");
    this.setInstructions([
      { command: "↵", purpose: "to open" },
      { command: "shift ↵", purpose: "to insert a link" },
      { command: "esc", purpose: "to dismiss" },
    ]);
    for (const modifier of /** @type {const} */ (["Shift", "Mod"])) {
      this.scope.register([modifier], "Enter", (event) => {
        this.selectActiveSuggestion(event);
        return false;
      });
    }
  }

  /** @param {string} query @returns {Promise<Hit[]>} */
  async getSuggestions(query) {
    try {
      const hits = await this.plugin.server.read("recall", { query });
      this.emptyStateText = query.trim() ? "Nothing found." : "Ask in your own words.";
      return hits;
    } catch (error) {
      this.emptyStateText = messageOf(error);
      return [];
    }
  }

  /** @param {Hit} hit @param {HTMLElement} element */
  renderSuggestion(hit, element) {
    addHit(element.createDiv("vaultmem-hit"), hit, hit.path);
  }

  /** @param {Hit} hit @param {MouseEvent | KeyboardEvent} event */
  onChooseSuggestion(hit, event) {
    if (event.shiftKey) this.plugin.insertLink(hit);
    else this.plugin.open(hit, event);
  }
}

/** Closing the dialog in any other way means no.
 * @param {obsidian.App} app @param {string} verb @param {string} question @returns {Promise<boolean>} */
function agreed(app, verb, question) {
  return new Promise((resolve) => {
    const dialog = new obsidian.Modal(app).setTitle(capitalised(verb));
    dialog.contentEl.createEl("p", { text: question });
    const buttons = dialog.contentEl.createDiv("modal-button-container");
    new obsidian.ButtonComponent(buttons).setButtonText("Cancel").onClick(() => dialog.close());
    const yes = new obsidian.ButtonComponent(buttons).setButtonText(capitalised(verb)).setClass("mod-warning");
    yes.onClick(() => {
      resolve(true);
      dialog.close();
    });
    dialog.onClose = () => resolve(false);
    dialog.open();
  });
}

class SettingsTab extends obsidian.PluginSettingTab {
  /** @param {VaultmemPlugin} plugin */
  constructor(plugin) {
    super(plugin.app, plugin);
    this.plugin = plugin;
  }

  display() {
    this.containerEl.empty();
    new obsidian.Setting(this.containerEl)
      .setName("Python")
      .setDesc("The full path of the Python that has vaultmem, kept on this machine only. Usually left empty.")
      .addText((field) => {
        field.setPlaceholder("Set by vaultmem connect").setValue(this.app.loadLocalStorage(PYTHON_KEY) ?? "");
        // Not on each key: the start of a path may name another program.
        field.inputEl.addEventListener("change", () => {
          this.app.saveLocalStorage(PYTHON_KEY, field.getValue().trim() || null);
          this.plugin.server.stop();
          this.plugin.refresh();
        });
      });
  }
}

// The plugin

class VaultmemPlugin extends obsidian.Plugin {
  server = new Server(/** @type {obsidian.FileSystemAdapter} */ (this.app.vault.adapter).getBasePath(), () =>
    findPython(this.app),
  );
  /** @type {HTMLElement | undefined} */
  statusBar;

  onload() {
    this.registerView(RELATED, (leaf) => new RelatedPane(leaf, this));
    this.registerView(REVIEW, (leaf) => new ReviewPane(leaf, this));
    this.addSettingTab(new SettingsTab(this));
    this.addRibbonIcon("brain", "Recall", () => new RecallDialog(this).open());
    this.statusBar = this.addStatusBarItem();
    this.statusBar.addClass("mod-clickable");
    this.statusBar.addEventListener("click", () => this.reveal(REVIEW));
    this.addCommands();
    this.app.workspace.onLayoutReady(() => {
      this.watch();
      this.refresh();
    });
  }

  onUserEnable() {
    this.reveal(RELATED);
  }

  onunload() {
    this.server.isClosed = true;
    this.server.stop();
  }

  addCommands() {
    /** @type {[string, string, () => unknown][]} */
    const commands = [
      ["related", "Show related notes", () => this.reveal(RELATED)],
      ["review", "Review memories", () => this.reveal(REVIEW)],
      ["recall", "Recall", () => new RecallDialog(this).open()],
      ["dream", "Dream", () => this.change("dream", {}, (report) => summary("Dream", report))],
      ["sync", "Sync", () => this.sync()],
      ["pause", "Pause memory", () => this.change("pause", {}, () => "Memory is paused.")],
      ["resume", "Resume memory", () => this.change("resume", {}, () => "Memory is on.")],
    ];
    for (const [id, name, callback] of commands) this.addCommand({ id, name, callback });
    this.addCommand({
      id: "remember",
      name: "Remember selection",
      editorCheckCallback: (checking, editor, { file }) => {
        if (!file || !editor.somethingSelected()) return false;
        if (!checking) this.remember(editor, file);
        return true;
      },
    });
  }

  watch() {
    const { workspace, metadataCache, vault } = this.app;
    const followSoon = obsidian.debounce(() => this.follow(), 300, true);
    const refreshSoon = obsidian.debounce(() => this.refresh(), 1500, true);
    this.register(() => [followSoon, refreshSoon].forEach((timer) => timer.cancel()));
    this.registerEvent(workspace.on("editor-change", followSoon));
    this.registerEvent(workspace.on("file-open", followSoon));
    // Agents and git write memories too. Any other edit counts at the next tick, in case it was a memory's source.
    this.registerEvent(
      metadataCache.on("changed", (_file, _text, cache) => {
        if (cache.frontmatter?.layer) refreshSoon();
      }),
    );
    this.registerEvent(vault.on("delete", refreshSoon));
    this.registerInterval(window.setInterval(refreshSoon, 5 * 60_000));
    this.registerEvent(
      workspace.on("editor-menu", (menu, editor, { file }) => {
        if (!file || !editor.somethingSelected()) return;
        menu.addItem((item) => {
          item.setTitle("Remember selection").setIcon("brain");
          item.onClick(() => this.remember(editor, file));
        });
      }),
    );
  }

  /** The open views of a type. One that Obsidian has not loaded yet is of another class, and is left out.
   * @template V @param {string} type @param {new (...args: any[]) => V} viewClass @returns {V[]} */
  views(type, viewClass) {
    const views = this.app.workspace.getLeavesOfType(type).map((leaf) => leaf.view);
    return /** @type {V[]} */ (views.filter((view) => view instanceof viewClass));
  }

  /** @param {string} type */
  reveal(type) {
    return this.app.workspace.ensureSideLeaf(type, "right", { reveal: true });
  }

  /** The note last worked in, also while a side pane has the focus. */
  currentNote() {
    const view = this.app.workspace.getMostRecentLeaf()?.view;
    return view instanceof obsidian.MarkdownView ? view : null;
  }

  follow() {
    return Promise.all(this.views(RELATED, RelatedPane).map((pane) => pane.follow()));
  }

  async refresh() {
    const followed = this.follow();
    const review = this.review();
    const listed = this.views(REVIEW, ReviewPane).map((pane) => pane.list(review));
    await Promise.allSettled([followed, review, ...listed]);
  }

  /** Asks what waits, and puts the count in the status bar. @returns {Promise<Review>} */
  async review() {
    try {
      const review = await this.server.read("review");
      const state = dotted(review.paused && "paused", review.count && `${review.count} to review`);
      this.statusBar?.setText(`Memory: ${state || "nothing to review"}`);
      return review;
    } catch (error) {
      this.statusBar?.setText("Memory: not running");
      throw error;
    }
  }

  /** Sends a write, asks first where the process wants that, and says how it went.
   * @param {string} verb @param {object} args @param {(result: any) => string} [message] */
  async change(verb, args, message) {
    try {
      // Obsidian saves a moment after typing stops, and the process reads only what is saved.
      await Promise.all(this.views("markdown", obsidian.MarkdownView).map((view) => view.save()));
      let reply = await this.server.send(verb, args);
      if (reply.question) {
        if (!(await agreed(this.app, verb, reply.question))) return;
        reply = await this.server.send(verb, { ...args, yes: true });
      }
      if (reply.error) throw new Error(reply.error);
      const text = [message?.(reply.result), ...reply.warnings.slice(0, 3)].filter(Boolean).join("\n");
      if (text) tell(text);
    } catch (error) {
      tell(messageOf(error));
    }
    await this.refresh();
  }

  async sync() {
    const waiting = new obsidian.Notice("Syncing…", 0);
    await this.change("sync", {}, (report) => summary("Sync", report));
    waiting.hide();
  }

  /** @param {obsidian.Editor} editor @param {obsidian.TFile} file */
  remember(editor, file) {
    const args = { text: editor.getSelection(), path: file.path, draft: editor.getValue() };
    return this.change("remember", args, savedMessage);
  }

  /** @param {string} path */
  fileAt(path) {
    const file = this.app.vault.getFileByPath(obsidian.normalizePath(path));
    if (!file) tell(`Obsidian cannot find ${path}.`);
    return file;
  }

  /** @param {Passage} passage @param {obsidian.UserEvent} event */
  async open({ path, line }, event) {
    const file = this.fileAt(path);
    if (!file) return;
    const leaf = this.app.workspace.getLeaf(obsidian.Keymap.isModEvent(event));
    await leaf.openFile(file, { active: true, eState: { line: line - 1 } });
  }

  /** @param {Hit} hit */
  insertLink(hit) {
    const view = this.currentNote();
    const file = this.fileAt(hit.path);
    if (!file) return;
    if (!view?.file || view.getMode() !== "source") return tell("Edit a note to insert a link.");
    view.editor.setCursor(view.editor.getCursor("to")); // selected words stay
    view.editor.replaceSelection(this.app.fileManager.generateMarkdownLink(file, view.file.path));
    view.editor.focus();
  }
}

module.exports = VaultmemPlugin;
