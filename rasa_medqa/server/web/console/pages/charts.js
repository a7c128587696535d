import { Bars } from "../charts/bars.js";
import { call, computed, formatNumber, useLoad, useParam, words } from "../kit.js";

const t = words({
  title: ["统计", "Charts"],
  summary: ["患者问了多少，机器人答得怎么样。", "How much patients ask, and how well the bot does."],
  last: [(days) => `最近 ${days} 天`, (days) => `Last ${days} days`],
  from: ["开始日期", "From"],
  to: ["结束日期", "To"],
  questions: ["提问", "Questions"],
  fromPatients: [(count) => `来自 ${count} 位患者`, (count) => `patients: ${count}`],
  answered: ["直接回答率", "Answered"],
  answeredOf: [(count) => `${count} 次直接回答`, (count) => `${count} direct answers`],
  satisfied: ["好评率", "Found helpful"],
  votes: [(count) => `共 ${count} 次评价`, (count) => `votes: ${count}`],
  alarms: ["急症与危机", "Emergencies and crises"],
  alarmsOf: ["条消息被引导求助", "messages sent to help"],
  served: ["人工接待", "Taken over"],
  servedOf: ["位患者得到人工回复", "patients had an agent's reply"],
  outcomes: ["每天的提问", "Questions a day"],
  answer: ["直接回答", "Answered"],
  suggest: ["给出选项", "Offered choices"],
  abstain: ["不知道", "Did not know"],
  verdicts: ["患者的评价", "Votes"],
  helpful: ["有帮助", "Helpful"],
  unhelpful: ["没帮助", "Not helpful"],
  emergency: ["急症", "Emergency"],
  crisis: ["心理危机", "Crisis"],
  patients: ["患者", "Patients"],
  latency: ["响应时间（毫秒）", "Time to reply (ms)"],
  milliseconds: ["中位数", "Median"],
  none: ["这段时间没有提问", "No questions in these days"],
  retention: [(days) => `记录只保留 ${days} 天，更早的日期没有数据。`, (days) => `Records are kept for ${days} days, so earlier dates are empty.`],
});
const PRESETS = [7, 30, 90];
const USUAL_DAYS = 30;
// One more than the server takes, so that it is the one to say so.
const MOST_MIDNIGHTS = 368;
const SECONDS_A_DAY = 86400;

const series = (colours) => Object.entries(colours).map(([key, colour]) => ({ key, label: t[key], colour }));
const CHARTS = [
  { title: t.outcomes, series: series({ answer: "var(--accent)", suggest: "#e3a72f", abstain: "#9aa8a5" }) },
  { title: t.verdicts, series: series({ helpful: "var(--accent)", unhelpful: "#d9604f" }) },
  { title: t.alarms, series: series({ emergency: "#d9604f", crisis: "#8a63c9" }) },
  { title: t.served, series: [{ key: "served", label: t.patients, colour: "#4a86d4" }] },
  { title: t.latency, series: series({ milliseconds: "#6f8f9c" }) },
];

// Swedish writes a date as a date input holds it.
function daysAgo(count) {
  const date = new Date();
  date.setDate(date.getDate() - count);
  return date.toLocaleDateString("sv");
}

// The user's own midnights, from the start of one date to the end of another.
function midnightsOf(from, to) {
  const end = new Date(`${to}T00:00`);
  end.setDate(end.getDate() + 1);
  const midnights = [];
  for (const day = new Date(`${from}T00:00`); day <= end && midnights.length < MOST_MIDNIGHTS; day.setDate(day.getDate() + 1)) {
    midnights.push(Math.max(0, day.getTime() / 1000));
  }
  return midnights;
}

function tilesOf({ questions, patients, answer, helpful, unhelpful, emergency, crisis, served }) {
  const share = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
  return [
    [t.questions, formatNumber(questions), t.fromPatients(formatNumber(patients))],
    [t.answered, share(answer, questions), t.answeredOf(formatNumber(answer))],
    [t.satisfied, share(helpful, helpful + unhelpful), t.votes(formatNumber(helpful + unhelpful))],
    [t.alarms, formatNumber(emergency + crisis), t.alarmsOf],
    [t.served, formatNumber(served), t.servedOf],
  ];
}

const Charts = {
  components: { Bars },
  setup() {
    const today = daysAgo(0);
    const [from, to] = [useParam("from", daysAgo(USUAL_DAYS - 1)), useParam("to", today)];
    const figures = useLoad(() => call("charts/figures", { midnights: midnightsOf(from.value, to.value) }));
    const isChosen = (days) => from.value === daysAgo(days - 1) && to.value === today;
    const choose = (days) => {
      [from.value, to.value] = [daysAgo(days - 1), today];
    };
    const isTooEarly = computed(() => figures.data.totals.start < Date.now() / 1000 - figures.data.retention_days * SECONDS_A_DAY);
    return { t, CHARTS, PRESETS, today, from, to, figures, isChosen, choose, isTooEarly, tilesOf };
  },
  template: `
    <div class="toolbar">
      <button v-for="days in PRESETS" :class="{ primary: isChosen(days) }" :aria-pressed="isChosen(days)" @click="choose(days)">{{ t.last(days) }}</button>
      <span class="row"><input v-model="from" type="date" :max="to" :aria-label="t.from">–<input v-model="to" type="date" :min="from" :max="today" :aria-label="t.to"></span>
    </div>
    <Loaded :state="figures" v-slot="{ data }">
      <template v-if="!figures.error">
        <p v-if="isTooEarly" class="notice info">{{ t.retention(data.retention_days) }}</p>
        <div class="tiles">
          <div v-for="[label, value, detail] in tilesOf(data.totals)" class="card"><span class="faint">{{ label }}</span><b>{{ value }}</b><small>{{ detail }}</small></div>
        </div>
        <div v-if="data.totals.patients || data.totals.served" class="charts"><Bars v-for="chart in CHARTS" v-bind="chart" :days="data.days" :totals="data.totals" /></div>
        <Empty v-else icon="chart-bar" :title="t.none" />
      </template>
    </Loaded>`,
};

export default {
  name: "charts",
  title: t.title,
  summary: t.summary,
  icon: "chart-bar",
  group: "quality",
  roles: ["editor", "reviewer"],
  styles: "styles/charts.css",
  component: Charts,
};
