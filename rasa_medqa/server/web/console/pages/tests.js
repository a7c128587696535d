import { editEntry } from "../entries/editor.js";
import { call, computed, formatTime, link, onUnmounted, openDialog, reactive, toast, useLoad, useParam, watch, words } from "../kit.js";
import { EXPECTATIONS, keepCase } from "../trial/case-form.js";
import { tryQuestion } from "./try.js";

const t = words({
  title: ["测试", "Tests"],
  summary: ["改完知识库后运行一遍，看看有没有把原来对的回答改坏。", "Run these after an edit, to see whether it broke a reply that was right."],
  runAll: ["全部运行", "Run all"],
  stop: ["停止", "Stop"],
  progress: [(done, total) => `正在运行 ${done} / ${total}`, (done, total) => `Running ${done} of ${total}`],
  allPass: [(count) => `${count} 个用例全部通过`, (count) => `Every case passes (${count})`],
  someFail: [(count) => `${count} 个用例不通过`, (count) => `Cases that fail: ${count}`],
  broken: ["改坏了", "Broken"],
  failing: ["不通过", "Failing"],
  passing: ["通过", "Passing"],
  new: ["未运行", "Not run"],
  status: ["结果", "Result"],
  said: ["患者说", "The patient says"],
  expected: ["应该", "Expected"],
  got: ["实际", "Got"],
  ran: ["上次运行", "Last run"],
  alarm: ["当作急症或危机", "Took it for an emergency or a crisis"],
  answered: [(names) => `回答了“${names}”`, (names) => `Answered with “${names}”`],
  offered: [(names) => `列出选项：${names}`, (names) => `Offered: ${names}`],
  declined: ["没有用条目回答", "Answered with no entry"],
  removedEntry: ["（已删除的条目）", "(a removed entry)"],
  wasRemoved: ["应该用来回答的条目已被删除。", "The entry that should answer has been removed."],
  wasEdited: [(name) => `“${name}”在上次通过之后被修改过。`, (name) => `“${name}” has been edited since the case last passed.`],
  tookOver: [(name) => `现在回答的是另一个条目“${name}”。`, (name) => `Another entry, “${name}”, now answers.`],
  competes: [(name) => `“${name}”成了新的选项。`, (name) => `“${name}” is newly offered.`],
  then: [(time) => `上次通过时（${time}）`, (time) => `When it last passed (${time})`],
  now: [(time) => `现在（${time}）`, (time) => `Now (${time})`],
  mend: [(name) => `修改“${name}”`, (name) => `Edit “${name}”`],
  trial: ["试一试", "Try it"],
  change: ["修改预期", "Change what is expected"],
  removed: ["用例已删除", "The case is removed"],
  none: ["还没有测试用例", "No test cases yet"],
  noneHint: ["在“试一试”里提问，再点“保存为测试用例”。", "Ask a question under Try, and keep it as a test case."],
  toTrial: ["去试一试", "Go to Try"],
  noMatch: ["没有这类用例", "No such cases"],
});
const COLUMNS = [
  { key: "status", label: t.status, class: "tight" },
  { key: "titles", label: t.said, class: "main" },
  { key: "expect", label: t.expected },
  { key: "latest", label: t.got },
  { key: "time", label: t.ran, class: "tight optional" },
];
// In the order in which they are listed.
const TONES = { broken: "danger", failing: "warning", new: "", passing: "success" };
const STATUSES = Object.keys(TONES);
// The server runs no more in one call.
const AT_ONCE = 5;
const PAGE_SIZE = 20;

const titleIn = (outcome, id) => outcome?.entries[id]?.question;

function expected({ expect, entry_id, latest, last_pass }) {
  if (!entry_id) return EXPECTATIONS[expect];
  return `${EXPECTATIONS[expect]} · ${titleIn(latest, entry_id) ?? titleIn(last_pass, entry_id) ?? t.removedEntry}`;
}

function got(outcome) {
  if (!outcome) return "";
  const names = (ids) => ids.map((id) => titleIn(outcome, id) ?? id).join(" / ");
  if (["emergency", "crisis"].includes(outcome.triage)) return t.alarm;
  if (outcome.answered.length) return t.answered(names(outcome.answered));
  return outcome.offered.length ? t.offered(names(outcome.offered)) : t.declined;
}

// What has changed between a broken case's last pass and its latest run.
function causes({ status, entry_id, latest, last_pass }) {
  if (status !== "broken") return [];
  const found = entry_id && !latest.entries[entry_id] ? [t.wasRemoved] : [];
  for (const [id, { question, digest }] of Object.entries(latest.entries)) {
    const before = last_pass.entries[id];
    if (before && before.digest !== digest) found.push(t.wasEdited(question));
    else if (id !== entry_id && latest.answered.includes(id)) found.push(t.tookOver(question));
    else if (!before) found.push(t.competes(question));
  }
  return found;
}

// It closes with what the user wants done.
const Details = {
  props: ["kept"],
  setup: () => ({ t, TONES, expected, causes, formatTime }),
  template: `
    <Modal ref="modal" wide :title="kept.titles.join(' → ')">
      <p><Badge :tone="TONES[kept.status]">{{ t[kept.status] }}</Badge> <span class="faint">{{ t.expected }}</span> {{ expected(kept) }}</p>
      <p v-for="cause in causes(kept)" class="notice danger">{{ cause }}</p>
      <div class="columns">
        <div v-if="kept.status === 'broken'" class="card"><h3>{{ t.then(formatTime(kept.last_pass.time)) }}</h3><Markdown :text="kept.last_pass.reply" /></div>
        <div v-if="kept.latest" class="card"><h3>{{ t.now(formatTime(kept.latest.time)) }}</h3><Markdown :text="kept.latest.reply" /></div>
      </div>
      <div class="row mendable">
        <Action v-for="(entry, id) in kept.latest?.entries" class="small" icon="pencil-square" :run="() => $refs.modal.$emit('close', { id })">{{ t.mend(entry.question) }}</Action>
      </div>
      <template #extra>
        <Action class="danger" :run="() => $refs.modal.$emit('close', 'remove')">{{ t.remove }}</Action>
        <Action :run="() => $refs.modal.$emit('close', 'change')">{{ t.change }}</Action>
        <Action :run="() => $refs.modal.$emit('close', 'trial')">{{ t.trial }}</Action>
      </template>
    </Modal>`,
};

const Tests = {
  setup() {
    const [tab, page] = [useParam("tab", "all"), useParam("page", 0)];
    const list = useLoad(() => call("cases/listing"));
    const running = reactive({ done: 0, total: 0, isStopped: false });
    const cases = computed(() => list.data?.cases ?? []);
    const having = (status) => cases.value.filter((kept) => kept.status === status);
    const tabs = computed(() => [
      { value: "all", label: t.all, count: cases.value.length },
      ...["broken", "failing", "passing"].map((status) => ({ value: status, label: t[status], count: having(status).length })),
    ]);
    const shown = computed(() => (tab.value === "all" ? STATUSES.flatMap(having) : having(tab.value)));
    const rows = computed(() => shown.value.slice(page.value * PAGE_SIZE, (page.value + 1) * PAGE_SIZE));
    watch(tab, () => {
      page.value = 0;
    });

    const run = async (keys) => {
      const { cases: fresh } = await call("cases/run", { keys });
      list.data = { cases: cases.value.map((kept) => fresh.find(({ key }) => key === kept.key) ?? kept) };
    };
    const runAll = async () => {
      const keys = cases.value.map(({ key }) => key);
      Object.assign(running, { done: 0, total: keys.length, isStopped: false });
      try {
        for (; running.done < keys.length; running.done += AT_ONCE) {
          await run(keys.slice(running.done, running.done + AT_ONCE));
          if (running.isStopped) return;
        }
      } finally {
        running.total = 0;
      }
      const failures = cases.value.length - having("passing").length;
      toast(failures ? t.someFail(failures) : t.allPass(keys.length), { isError: failures > 0 });
    };
    onUnmounted(() => {
      running.isStopped = true;
    });

    const remove = async ({ key, turns, titles, expect, entry_id }) => {
      await call("cases/remove", { key });
      toast(t.removed, { undo: () => call("cases/keep", { turns, titles, expect, entry_id }).then(list.reload) });
      await list.reload();
    };
    const open = async (kept) => {
      const wish = await openDialog(Details, { kept });
      if (wish === "remove") await remove(kept);
      else if (wish === "trial") tryQuestion(kept.turns, kept.titles);
      else if (wish === "change" && (await keepCase(kept))) await list.reload();
      else if (wish?.id && (await editEntry({ id: wish.id }))) await run([kept.key]);
    };
    return { t, COLUMNS, TONES, tab, tabs, page, list, cases, shown, rows, running, runAll, open, expected, got, causes, formatTime, link };
  },
  template: `
    <PageActions><Action class="primary" icon="play" :disabled="!cases.length" :run="runAll">{{ t.runAll }}</Action></PageActions>
    <div v-if="running.total" class="notice info">
      {{ t.progress(running.done, running.total) }}<span class="grow"><progress :value="running.done" :max="running.total" /></span>
      <button class="small" @click="running.isStopped = true">{{ t.stop }}</button>
    </div>
    <Loaded :state="list">
      <Empty v-if="!cases.length" icon="clipboard-document-check" :title="t.none" :text="t.noneHint"><a :href="link('try')">{{ t.toTrial }}</a></Empty>
      <template v-else>
        <Tabs v-model="tab" :options="tabs" />
        <DataTable :columns="COLUMNS" :rows="rows" row-key="key" @open="open">
          <template #status="{ row }"><Badge :tone="TONES[row.status]">{{ t[row.status] }}</Badge></template>
          <template #titles="{ row }">{{ row.titles.join(" → ") }}</template>
          <template #expect="{ row }"><small class="on-phone">{{ t.expected }} </small>{{ expected(row) }}</template>
          <template #latest="{ row }">
            <small class="on-phone">{{ t.got }} </small>{{ got(row.latest) }}<small v-for="cause in causes(row)" class="caution clamp">{{ cause }}</small>
          </template>
          <template #time="{ row }"><span v-if="row.latest" class="faint">{{ formatTime(row.latest.time) }}</span></template>
          <template #empty><Empty icon="check-circle" :title="t.noMatch" /></template>
        </DataTable>
        <Pager v-model="page" :total="shown.length" />
      </template>
    </Loaded>`,
};

export default {
  name: "tests",
  title: t.title,
  summary: t.summary,
  icon: "clipboard-document-check",
  group: "quality",
  roles: ["editor", "reviewer"],
  styles: "styles/trial.css",
  component: Tests,
};
