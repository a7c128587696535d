// Why the bot gave its last reply, in plain words. The scores are folded away below.
import { computed, words } from "../kit.js";

const percent = (share) => `${Math.floor(100 * share)}%`;
const t = words({
  emergency: ["判断为急症", "Taken for an emergency"],
  crisis: ["判断为心理危机", "Taken for a crisis"],
  alarm: [
    "分诊在查知识库之前进行，所以直接给出了求助方式。真实患者这样说时，会同时通知工作人员。",
    "Triage comes before the knowledge base, so the reply says where to get help. For a real patient, staff are alerted too.",
  ],
  possible: ["分诊认为可能需要尽快就医，所以加了一句提醒。", "Triage thinks that this may need a doctor soon, and so adds a warning."],
  answer: ["用条目直接回答", "Answered with an entry"],
  suggest: ["没有把握，请患者选择", "Not sure, so the patient chooses"],
  abstain: ["告诉患者不知道", "Said that it does not know"],
  verbatim: [(name) => `这句话和“${name}”保存的问法相同。`, (name) => `The message is a stored wording of “${name}”.`],
  sure: [
    (name, share, least) => `意思和“${name}”最接近，把握 ${share}，达到了直接回答所需的 ${least}。`,
    (name, share, least) => `“${name}” is nearest in meaning. The bot is ${share} sure, and answers from ${least}.`,
  ],
  unsure: [
    (name, share, least) => `最接近的是“${name}”，但把握只有 ${share}，直接回答需要 ${least}。`,
    (name, share, least) => `The nearest is “${name}”, but the bot is only ${share} sure, and answers from ${least}.`,
  ],
  differs: [(name, how) => `最接近的是“${name}”，但${how}，所以不直接给出。`, (name, how) => `The nearest is “${name}”, but ${how}, so it is not simply given.`],
  repeats: ["找到的还是刚才给过的条目，所以只作为选项。", "It found the entry that it has just given, and so only offers it."],
  dependsOnPatient: ["几个条目分别写给不同的人群，而患者没有说是给谁问的。", "Several entries answer this for different people, and the message does not say who it is for."],
  nothingNear: ["知识库里没有足够接近的条目。", "No entry comes near enough."],
  chosen: ["给出患者选择的条目", "Gave the entry that the patient chose"],
  form: ["先追问情况", "Asks for details first"],
  formText: ["患者说了不舒服，但还不够具体。机器人问清楚之后再查知识库。", "The patient feels unwell but has not said enough. The bot asks, and then searches."],
  person: ["患者想找人工", "The patient asks for a person"],
  personText: ["回复取决于现在是否有客服在线。试一试不会真的排队。", "The reply depends on whether an agent is online now. Trying it queues nobody."],
  offTopic: ["判断为与本服务无关", "Taken for another subject"],
  offTopicText: ["这句话不像健康或就诊问题，知识库里也没有接近的条目。", "It does not read like a question for this service, and no entry comes near."],
  failed: ["机器人暂时无法回答", "The bot could not answer"],
  failedText: ["知识库或服务器出了问题，患者现在也会看到这句话。请联系管理员。", "A server has failed, and patients see this too. Tell your administrator."],
  fixed: ["使用固定话术", "Gave a set reply"],
  fixedText: [
    (kind) => `机器人把这句话当作${kind}，没有用知识库的条目回答。`,
    (kind) => `The bot took this for ${kind}, and answered with no entry.`,
  ],
  otherKind: ["对话中的一句应答", "a part of the dialogue"],
  about: ["问的是", "About"],
  denied: ["已排除", "Ruled out"],
  patient: ["患者", "Patient"],
  scores: ["详细分数", "The scores"],
  searched: ["实际检索的文字：", "Searched for: "],
  nearestWording: ["最接近的问法：", "Nearest wording: "],
  attention: ["逐字对应", "Attention, piece by piece"],
  and: ["，而且", ", and "],
});
const CONFLICTS = words({
  number: ["数字或剂量不同", "a number or a dose differs"],
  direction: ["说的方向相反（如偏高和偏低）", "it says the opposite, such as high for low"],
  subject: ["说的是另一种疾病、药品或检查", "it is about another disease, drug or test"],
  denied: ["一方提到的情况被另一方排除了", "one rules out what the other is about"],
  patient: ["它不是写给这类患者的", "it is not written for this patient"],
});
const PATIENTS = words({
  newborn: ["新生儿", "newborn"],
  infant: ["婴儿", "infant"],
  child: ["儿童", "child"],
  pregnant: ["孕妇", "pregnant"],
  nursing: ["哺乳期", "breastfeeding"],
});
const INTENTS = words({
  greet: ["打招呼", "a greeting"],
  goodbye: ["告别", "a goodbye"],
  thanks: ["道谢", "thanks"],
  affirm: ["表示同意", "a yes"],
  deny: ["表示否定", "a no"],
  stop: ["要求停止", "a wish to stop"],
  ask_bot: ["询问机器人本身", "a question about itself"],
  chitchat: ["闲聊", "small talk"],
  feedback_helpful: ["对答案的好评", "a vote for its answer"],
  feedback_unhelpful: ["对答案的差评", "a vote against its answer"],
});
const SCORES = words({
  bm25: ["关键词", "keywords (BM25)"],
  cosine: ["整体语义", "meaning"],
  wording_cosine: ["问法语义", "meaning of the wording"],
  attention: ["条目匹配", "matcher, on the entry"],
});
const TONES = { answer: "success", suggest: "warning", abstain: "" };

function reasonFor({ decision, candidates: [best], thresholds, depends_on_patient }) {
  if (decision === "abstain") return t.nothingNear;
  if (depends_on_patient) return t.dependsOnPatient;
  const figures = [best.question, percent(best.confidence), percent(thresholds.answer)];
  if (decision === "answer") return best.is_verbatim ? t.verbatim(best.question) : t.sure(...figures);
  if (best.conflicts.length) return t.differs(best.question, best.conflicts.map((name) => CONFLICTS[name] ?? name).join(t.and));
  return best.confidence < thresholds.answer ? t.unsure(...figures) : t.repeats;
}

// The reason for a reply that no search decided.
function withoutSearch({ last, responses }) {
  const said = (pattern) => responses.some((response) => pattern.test(response));
  if (["emergency", "crisis"].includes(last.triage)) return { tone: "danger", title: t[last.triage], text: t.alarm };
  if (said(/^utter_(unavailable|too_fast)$/)) return { tone: "danger", title: t.failed, text: t.failedText };
  if (last.answered.length) return { tone: "success", title: t.chosen };
  if (said(/^utter_(contact$|handover_)/)) return { tone: "info", title: t.person, text: t.personText };
  if (said(/^utter_ask_(complaint|patient|duration)/)) return { tone: "info", title: t.form, text: t.formText };
  if (said(/^utter_out_of_scope$/)) return { title: t.offTopic, text: t.offTopicText };
  return { tone: "info", title: t.fixed, text: t.fixedText(INTENTS[last.intent] ?? t.otherKind) };
}

const Candidate = {
  props: ["candidate"],
  setup: () => ({ t, CONFLICTS, SCORES, percent }),
  template: `
    <div class="candidate">
      <div class="row"><span class="grow">{{ candidate.question }}</span><meter :value="candidate.confidence" /><b>{{ percent(candidate.confidence) }}</b></div>
      <small v-if="candidate.wording !== candidate.question">{{ t.nearestWording }}{{ candidate.wording }}</small>
      <small class="row">
        <Badge v-for="name in candidate.conflicts" tone="warning">{{ CONFLICTS[name] ?? name }}</Badge>
        <template v-for="(label, name) in SCORES"><span v-if="name in candidate.scores">{{ label }} {{ candidate.scores[name].toFixed(2) }}</span></template>
      </small>
      <details v-if="candidate.attention.asked.length">
        <summary><small>{{ t.attention }}</small></summary>
        <div class="heat"><table>
          <tr><th /><th v-for="piece in candidate.attention.stored">{{ piece }}</th></tr>
          <tr v-for="(shares, row) in candidate.attention.weights">
            <th>{{ candidate.attention.asked[row] }}</th>
            <td v-for="share in shares" :title="share.toFixed(2)" :style="{ opacity: share }" />
          </tr>
        </table></div>
      </details>
    </div>`,
};

// The slot goes between the reasons and the scores.
export const Why = {
  props: ["rehearsal"],
  components: { Candidate },
  setup(props) {
    const reasons = computed(() => {
      const { evidence } = props.rehearsal;
      if (!evidence.length) return [withoutSearch(props.rehearsal)];
      return evidence.map((found) => ({ found, tone: TONES[found.decision], title: t[found.decision], text: reasonFor(found) }));
    });
    return { t, PATIENTS, reasons };
  },
  template: `
    <div v-for="{ found, tone, title, text } in reasons" class="reason">
      <small v-if="reasons.length > 1" class="prose">{{ found.question }}</small>
      <p class="notice" :class="tone"><b>{{ title }}</b></p>
      <p v-if="text" class="prose">{{ text }}</p>
      <div v-if="found" class="row">
        <Badge v-for="name in found.subjects">{{ t.about }} {{ name }}</Badge>
        <Badge v-for="name in found.denied">{{ t.denied }} {{ name }}</Badge>
        <Badge v-if="found.patient">{{ t.patient }} {{ PATIENTS[found.patient] }}</Badge>
      </div>
    </div>
    <p v-if="rehearsal.last.triage === 'possible'" class="notice warning">{{ t.possible }}</p>
    <slot />
    <details v-if="rehearsal.evidence.length" class="scores">
      <summary>{{ t.scores }}</summary>
      <template v-for="found in rehearsal.evidence">
        <small class="prose">{{ t.searched }}{{ found.searched }}</small>
        <Candidate v-for="candidate in found.candidates" :key="candidate.id" :candidate="candidate" />
      </template>
    </details>`,
};
