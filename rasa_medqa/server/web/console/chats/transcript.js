// A patient's conversation, as the live queue and the inbox show it.
import { call, formatTime, nextTick, onMounted, onUnmounted, openDialog, ref, useLoad, watch, words } from "../kit.js";

const t = words({
  bot: ["机器人", "Bot"],
  patient: ["患者", "Patient"],
  earlier: ["查看更早的消息", "Show earlier messages"],
  pressed: [(title) => (title ? `点了“${title}”` : "点了一个按钮"), (title) => (title ? `Pressed “${title}”` : "Pressed a button")],
  photo: ["患者发来的照片", "The patient's photo"],
  photoGone: ["照片已过期", "The photo has expired"],
  emergency: ["急症", "Emergency"],
  crisis: ["心理危机", "Crisis"],
  sent: ["已送达", "Delivered"],
  unfetched: ["等待送达", "Not yet delivered"],
  held: ["未送达，患者下次发消息时才会收到", "Not delivered. It goes with the reply to their next message"],
  sending: ["尚未确认送达", "Delivery is not confirmed"],
  none: ["没有保存的消息", "No messages are stored"],
  logged: ["查看对话会记入操作日志。患者编号：", "Opening a conversation is logged. The patient's id: "],
  otherChannel: ["接口用户", "API user"],
});
const CHANNELS = words({
  web: ["网页访客", "Web visitor"],
  wechat: ["微信用户", "WeChat user"],
  wecom: ["企业微信用户", "WeCom user"],
  feishu: ["飞书用户", "Feishu user"],
  openai: ["接口用户", "API user"],
  telegram: ["Telegram 用户", "Telegram user"],
});
export const TURNS_AT_A_TIME = 40;
// Somebody who has scrolled up further than this is reading, and is left where they are.
const NEAR_END_PIXELS = 120;

// Patients have no names here, so they go by their channel and the end of their id.
export function patientName(sender) {
  const [prefix, ...rest] = sender.split(":");
  const id = rest.at(-1) ?? sender;
  return `${Object.hasOwn(CHANNELS, prefix) ? CHANNELS[prefix] : t.otherChannel} ${id.slice(-4)}`;
}

const Photo = {
  props: ["sender", "id"],
  setup(props) {
    const address = ref(null);
    const isLarge = ref(false);
    onMounted(async () => {
      const { jpeg } = await call("conversations/photo", { sender: props.sender, image_id: props.id });
      const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
      address.value = jpeg && URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
    });
    onUnmounted(() => address.value && URL.revokeObjectURL(address.value));
    return { t, address, isLarge };
  },
  template: `
    <img v-if="address" :src="address" :alt="t.photo" :class="{ large: isLarge }" @click="isLarge = !isLarge">
    <p v-else class="faint"><Icon name="photo" /> {{ address === null ? t.loading : t.photoGone }}</p>`,
};

// The slot `reply` adds buttons below an agent's message.
export const Transcript = {
  props: ["sender", "lines", "hasEarlier"],
  emits: ["earlier"],
  components: { Photo },
  setup(props) {
    const box = ref();
    const toEnd = async () => {
      await nextTick();
      box.value?.scrollTo(0, box.value.scrollHeight);
    };
    let isFollowing = true;
    let lastTop = 0;
    // The end also moves away when a picture loads, so only a scroll upwards stops the following.
    const onScroll = (event) => {
      // Not `box`, which is empty if the chat has closed since the scroll began.
      const { scrollHeight, scrollTop, clientHeight } = event.currentTarget;
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) isFollowing = true;
      else if (scrollTop < lastTop) isFollowing = false;
      lastTop = scrollTop;
    };
    const follow = () => isFollowing && toEnd();
    onMounted(toEnd);
    watch(() => props.lines.at(-1), (last, before) => {
      if (last?.time === before?.time) return;
      if (isFollowing || last?.author === "agent") toEnd();
    });
    return { t, box, onScroll, follow, formatTime };
  },
  template: `
    <div ref="box" class="transcript" role="log" tabindex="0" @scroll="onScroll" @load.capture="follow">
      <button v-if="hasEarlier" type="button" class="plain small" @click="$emit('earlier')">{{ t.earlier }}</button>
      <p v-if="!lines.length" class="aside">{{ t.none }}</p>
      <template v-for="(line, position) in lines" :key="line.author + line.time">
        <p v-if="line.author === 'notice'" class="aside">{{ line.text }}</p>
        <div v-else class="line" :class="line.author === 'patient' ? 'near' : 'far ' + line.author">
          <small>
            {{ line.name || t[line.author] }} · {{ formatTime(line.time) }}
            <Badge v-if="['emergency', 'crisis'].includes(line.triage)" tone="danger">{{ t[line.triage] }}</Badge>
          </small>
          <div class="bubble">
            <Photo v-if="line.photo" :sender="sender" :id="line.photo" />
            <Markdown v-if="line.author === 'bot'" :text="line.text" />
            <p v-else-if="line.is_button" class="faint">{{ t.pressed(line.text) }}</p>
            <p v-else class="prose">{{ line.text }}</p>
            <div v-if="line.choices.length" class="row"><span v-for="choice in line.choices" class="choice">{{ choice }}</span></div>
          </div>
          <small v-if="line.author === 'agent'" class="row">
            <span :class="line.delivery">{{ t[line.delivery] }}</span><slot name="reply" :position="position" />
          </small>
        </div>
      </template>
    </div>`,
};

const Conversation = {
  props: ["sender"],
  components: { Transcript },
  setup(props) {
    const turns = ref(TURNS_AT_A_TIME);
    const read = useLoad(() => call("conversations/read", { sender: props.sender, turns: turns.value }));
    return { t, turns, read, patientName, TURNS_AT_A_TIME };
  },
  template: `
    <Modal wide :title="patientName(sender)">
      <Loaded :state="read" v-slot="{ data }">
        <Transcript class="framed" :sender="sender" :lines="data.lines" :has-earlier="data.has_earlier" @earlier="turns += TURNS_AT_A_TIME" />
        <small class="prose">{{ t.logged }}{{ sender }}</small>
      </Loaded>
    </Modal>`,
};

export const openConversation = (sender) => openDialog(Conversation, { sender });
