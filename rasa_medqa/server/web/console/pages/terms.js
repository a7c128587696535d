import { call, computed, formatTime, isChinese, ref, useLoad, useParam, usePolling, watch, words } from "../kit.js";
import { Lexicon } from "../terms/lexicon.js";
import { Decisions, Proposals } from "../terms/proposals.js";

const t = words({
  title: ["术语", "Terms"],
  summary: ["机器人靠词表知道“拉肚子”就是“腹泻”，也靠它分清不同的疾病和药品。", "The lexicon tells the bot which names mean the same, and which diseases and drugs differ."],
  lexicon: ["词表", "Lexicon"],
  term: ["新词建议", "New terms"],
  synonyms: ["同义词建议", "Synonyms"],
  decided: ["处理记录", "Decided"],
  mine_term: ["查找新词", "Find new terms"],
  mine_synonyms: ["查找同义词", "Find synonyms"],
  running: ["正在后台查找，可能需要几分钟。可以先离开这个页面。", "Mining runs in the background, and may take some minutes. You can leave this page."],
  found: [(time, count) => `上次查找：${time}，得到 ${count} 条建议。建议由程序给出，很多并不正确。`, (time, count) => `Mining ended at ${time}. Proposals: ${count}. Expect to reject many.`],
});
const POLL_MILLISECONDS = 2000;

const Terms = {
  components: { Decisions, Lexicon, Proposals },
  setup() {
    const [tab, page] = [useParam("tab", "lexicon"), useParam("page", 0)];
    const overview = useLoad(() => call("proposals/overview"));
    const mining = computed(() => overview.data?.mining ?? {});
    const result = computed(() => (mining.value.result?.kind === tab.value ? mining.value.result : null));
    const tabs = computed(() => ["lexicon", "term", "synonyms", "decided"].map((value) => ({ value, label: t[value], count: overview.data?.open[value] })));
    const jobsEnded = ref(0);
    usePolling(() => mining.value.running && overview.reload(), POLL_MILLISECONDS);
    watch(() => mining.value.running, (running, before) => {
      if (before && !running) jobsEnded.value += 1;
    });
    const choose = (wanted) => {
      [tab.value, page.value] = [wanted, 0];
    };
    const mine = () => call("proposals/mine", { kind: tab.value }).finally(overview.reload);
    return { t, tab, tabs, overview, mining, result, jobsEnded, choose, mine, formatTime, isChinese };
  },
  template: `
    <Tabs :model-value="tab" :options="tabs" @update:model-value="choose" />
    <template v-if="tab === 'term' || tab === 'synonyms'">
      <PageActions><Action class="primary" icon="sparkles" :disabled="Boolean(mining.running)" :run="mine">{{ t["mine_" + tab] }}</Action></PageActions>
      <p v-if="mining.running" class="notice info" role="status">{{ t.running }}<progress /></p>
      <p v-else-if="result?.error" class="notice danger" role="alert">{{ isChinese ? result.error.zh : result.error.en }}</p>
      <p v-else-if="result" class="faint">{{ t.found(formatTime(result.time), result.found) }}</p>
      <Proposals :key="tab + jobsEnded" :kind="tab" @changed="overview.reload" />
    </template>
    <Decisions v-else-if="tab === 'decided'" @changed="overview.reload" />
    <Lexicon v-else />`,
};

export default {
  name: "terms",
  title: t.title,
  summary: t.summary,
  icon: "tag",
  group: "knowledge",
  roles: ["editor", "reviewer"],
  styles: "styles/terms.css",
  component: Terms,
};
