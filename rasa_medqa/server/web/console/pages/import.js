import { changes, noteChange } from "../entries/actions.js";
import { Upload } from "../imports/upload.js";
import { call, confirm, formatNumber, formatTime, go, nameOf, ref, runJob, toast, useLoad, useParam, words } from "../kit.js";

const t = words({
  title: ["导入", "Import"],
  summary: ["先预览，确认后才会写入知识库。每次导入都可以整体撤销。", "You see a preview before anything is written, and can undo a whole import."],
  drop: ["把文件拖到这里，或者点击选择", "Drop files here, or click to choose"],
  kinds: ["Excel、CSV、Word、PDF、网页、Markdown，或者它们的 zip 压缩包。每个最多 30 MB。", "Excel, CSV, Word, PDF, web pages, Markdown, or a zip of them, up to 30 MB each."],
  template: ["下载表格模板", "Download a template"],
  templateText: [
    "问题,相似问,答案,适用人群,来源\r\n门诊几点开门？,几点上班|周末开门吗,周一至周六 8:00 到 17:00。,,门诊部\r\n",
    "question,alternatives,answer,audience,source\r\nWhen do you open?,Opening hours|Are you open on Saturday?,Monday to Saturday from 8 to 5.,,Reception\r\n",
  ],
  history: ["导入记录", "Imports"],
  documents: ["已导入的文档", "Documents"],
  file: ["文件", "File"],
  result: ["结果", "Result"],
  who: ["操作人", "Who"],
  added: ["新增", "New"],
  changed: ["修改", "Changed"],
  removed: ["删除", "Removed"],
  notEnded: ["进行中或已中断", "Running, or cut off"],
  undone: [(who) => `${who} 已撤销`, (who) => `Undone by ${who}`],
  askUndo: [(name) => `撤销 ${name} 的导入？`, (name) => `Undo the import of ${name}?`],
  undoText: ["新增的条目会被删除，修改过的会回到导入前的样子。导入之后又有人改过的条目保持不变。如果要求审核，恢复的内容通过审核后患者才会看到。", "Its new entries are deleted, and those that it changed go back. An entry that has been changed since is left. Where review is required, patients get the restored text once it is approved."],
  undoneCount: [(count) => `已撤销 ${count} 条`, (count) => `Entries changed back: ${count}.`],
  leftCount: [(count) => `${count} 条在导入后又被改过，保持不变`, (count) => `${count} were changed since, and are left.`],
  waitingCount: [(count) => `${count} 条正在等待审核`, (count) => `${count} wait for review.`],
  noImports: ["还没有导入过文件", "Nothing has been imported yet"],
  entries: ["条目", "Entries"],
  noDocuments: ["还没有文档", "There are no documents yet"],
  noDocumentsHint: ["导入说明书、宣教材料等文档后，每个章节会成为一个条目。", "Each section of a leaflet or a package insert that you import becomes an entry."],
  askRemove: [(name) => `删除 ${name} 的全部条目？`, (name) => `Delete all entries of ${name}?`],
  removeText: ["患者立即就看不到它们了。重新导入这个文档可以找回。", "Patients stop getting them at once. Importing it again brings them back."],
  removedCount: [(count) => `已删除 ${count} 条`, (count) => `Deleted ${count}.`],
});
const TABS = [{ value: "history", label: t.history }, { value: "documents", label: t.documents }];
const IMPORT_COLUMNS = [
  { key: "name", label: t.file, class: "main" },
  { key: "result", label: t.result, class: "tight" },
  { key: "actor", label: t.who, class: "tight" },
  { key: "time", label: t.time, class: "tight" },
  { key: "actions", class: "actions" },
];
const DOCUMENT_COLUMNS = [
  { key: "name", label: t.file, class: "main" },
  { key: "entries", label: t.entries, class: "tight" },
  { key: "actions", class: "actions" },
];
// Excel takes a CSV file for UTF-8 only if it starts with this mark.
const TEMPLATE = URL.createObjectURL(new Blob(["\ufeff", t.templateText], { type: "text/csv" }));

async function undo({ key, name }) {
  if (!(await confirm({ title: t.askUndo(name), text: t.undoText, action: t.undo, isDanger: true }))) return;
  const { undone, left, waiting } = await runJob("imports/undo", { key });
  toast(t.undoneCount(formatNumber(undone)));
  if (left) toast(t.leftCount(formatNumber(left)), { isError: true });
  if (waiting) toast(t.waitingCount(formatNumber(waiting)));
  noteChange();
}

const History = {
  setup() {
    const page = useParam("page", 0);
    const imports = useLoad(() => call("imports/history", { page: page.value }), changes);
    return { t, IMPORT_COLUMNS, page, imports, undo, go, formatNumber, formatTime, nameOf };
  },
  template: `
    <Loaded :state="imports" v-slot="{ data }">
      <DataTable :columns="IMPORT_COLUMNS" :rows="data.rows" row-key="key" @open="(row) => go('entries', { batch: row.key })">
        <template #result="{ row }">
          <Badge v-if="!row.has_ended" tone="warning">{{ t.notEnded }}</Badge>
          <Badge v-for="kind in ['added', 'changed', 'removed'].filter((kind) => row[kind])">{{ t[kind] }} {{ formatNumber(row[kind]) }}</Badge>
        </template>
        <template #actor="{ row }">{{ nameOf(row.actor) }}</template>
        <template #time="{ row }"><span class="faint">{{ formatTime(row.time) }}</span></template>
        <template #actions="{ row }">
          <small v-if="row.undone_by">{{ t.undone(nameOf(row.undone_by)) }}</small>
          <Action v-else class="plain small" icon="arrow-uturn-left" :run="() => undo(row)">{{ t.undo }}</Action>
        </template>
        <template #empty><Empty icon="arrow-up-tray" :title="t.noImports" /></template>
      </DataTable>
      <Pager v-model="page" :total="data.total" />
    </Loaded>`,
};

async function drop({ id, name }) {
  if (!(await confirm({ title: t.askRemove(name), text: t.removeText, action: t.remove, isDanger: true }))) return;
  toast(t.removedCount((await call("imports/drop_document", { origin: id })).removed));
  noteChange();
}

const Documents = {
  setup: () => ({ t, DOCUMENT_COLUMNS, documents: useLoad(() => call("imports/documents"), changes), drop, go }),
  template: `
    <Loaded :state="documents" v-slot="{ data }">
      <DataTable :columns="DOCUMENT_COLUMNS" :rows="data.rows" @open="(row) => go('entries', { document: row.id })">
        <template #entries="{ row }">{{ row.entries }} <Badge v-if="row.waiting" tone="warning">{{ t.waitingCount(row.waiting) }}</Badge></template>
        <template #actions="{ row }"><Action class="plain small danger" :run="() => drop(row)">{{ t.remove }}</Action></template>
        <template #empty><Empty icon="document-text" :title="t.noDocuments" :text="t.noDocumentsHint" /></template>
      </DataTable>
    </Loaded>`,
};

const Import = {
  components: { Documents, History, Upload },
  setup() {
    const uploads = Vue.shallowReactive([]);
    const isOver = ref(false);
    let serial = 0;
    const add = (files) => {
      isOver.value = false;
      uploads.unshift(...[...files].map((file) => ({ key: ++serial, file })));
    };
    const pick = ({ target }) => {
      add(target.files);
      target.value = "";
    };
    return { t, TABS, TEMPLATE, tab: useParam("tab", "history"), uploads, isOver, add, pick };
  },
  template: `
    <PageActions><a class="button" :href="TEMPLATE" download="template.csv"><Icon name="table-cells" />{{ t.template }}</a></PageActions>
    <label class="drop-zone" :class="{ over: isOver, small: uploads.length }"
        @dragover.prevent="isOver = true" @dragleave="isOver = false" @drop.prevent="add($event.dataTransfer.files)">
      <Icon name="cloud-arrow-up" /><b>{{ t.drop }}</b><small>{{ t.kinds }}</small>
      <input type="file" multiple @change="pick">
    </label>
    <Upload v-for="(upload, at) in uploads" :key="upload.key" :file="upload.file" @close="uploads.splice(at, 1)" />
    <Tabs v-model="tab" :options="TABS" />
    <Documents v-if="tab === 'documents'" /><History v-else />`,
};

export default {
  name: "import",
  title: t.title,
  summary: t.summary,
  icon: "arrow-up-tray",
  group: "knowledge",
  roles: ["editor", "reviewer"],
  styles: "styles/import.css",
  component: Import,
};
