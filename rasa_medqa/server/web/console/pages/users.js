import { call, confirm, formatTime, openDialog, reactive, session, toast, useLoad, words } from "../kit.js";
import { refreshSession } from "../shell/sign-in.js";

const t = words({
  title: ["账号", "Accounts"],
  summary: ["每人一个账号，谁改了什么、谁审核了什么都有据可查。", "One account a person, so that every change and approval has a name."],
  addUser: ["新建账号", "New account"],
  editUser: ["编辑账号", "Edit account"],
  name: ["用户名", "Name"],
  nameHint: ["登录时使用，建立后不能修改。", "For signing in. It cannot be changed later."],
  fullName: ["姓名", "Full name"],
  fullNameHint: ["同事和人工接待中的患者会看到；审核记录也会署上这个名字。", "Colleagues see it, and so do patients in a chat. It signs the answers that this person approves."],
  roles: ["角色", "Roles"],
  password: ["密码", "Password"],
  passwordHint: ["至少 10 个字符，不能是纯数字。", "At least 10 characters, and not only digits."],
  newPassword: ["重置密码", "New password"],
  newPasswordHint: ["不修改请留空。重置后，这个账号需要重新登录。", "Leave it empty to keep the old one. A new one signs the account out."],
  state: ["状态", "State"],
  active: ["正常", "Active"],
  disabled: ["已停用", "Disabled"],
  lastSignIn: ["上次登录", "Last sign-in"],
  never: ["从未登录", "Never"],
  disable: ["停用", "Disable"],
  enable: ["启用", "Enable"],
  askDisable: [(name) => `停用 ${name} 的账号？`, (name) => `Disable the account of ${name}?`],
  disableHint: ["对方会立即退出，历史记录保留。以后可以重新启用。", "They are signed out at once, and their history stays. You can enable it again."],
  none: ["还没有账号", "There are no accounts yet"],
  noneHint: ["先给自己建一个管理员账号，再为医生、编辑和客服各建一个。", "Make an administrator's account for yourself, and then one for each colleague."],
});
const ROLES = words({
  administrator: ["全部权限，包括账号和操作日志", "Everything, with the accounts and the audit log"],
  reviewer: ["审核答案，也可以编辑", "Approves answers, and may edit them"],
  editor: ["编写和导入条目，处理收件箱和词表", "Writes and imports entries, and tends the inbox and the terms"],
  agent: ["接管对话，回复患者", "Takes over chats, and replies to patients"],
});
const COLUMNS = [
  { key: "full_name", label: t.fullName, class: "main" },
  { key: "name", label: t.name },
  { key: "roles", label: t.roles },
  { key: "state", label: t.state, class: "tight" },
  { key: "last_sign_in", label: t.lastSignIn, class: "tight" },
  { key: "actions", class: "actions" },
];

const UserForm = {
  props: ["user"],
  setup({ user }) {
    const form = reactive({ name: user?.name ?? "", full_name: user?.full_name ?? "", roles: [...(user?.roles ?? [])], password: "" });
    const opened = JSON.stringify(form);
    const isDirty = () => JSON.stringify(form) !== opened;
    return { t, ROLES, form, isDirty, save: () => call(user ? "accounts/change" : "accounts/add", form) };
  },
  template: `
    <Modal :title="user ? t.editUser : t.addUser" :submit="save" :dirty="isDirty()">
      <Field :label="t.name" :hint="t.nameHint"><input v-model="form.name" :disabled="Boolean(user)" autocomplete="off" autocapitalize="off" required></Field>
      <Field :label="t.fullName" :hint="t.fullNameHint"><input v-model="form.full_name" maxlength="60" required></Field>
      <div class="field" role="group" :aria-label="t.roles">
        <h3>{{ t.roles }}</h3>
        <div v-for="role in ['editor', 'reviewer', 'agent', 'administrator']" class="row">
          <input :id="role" v-model="form.roles" type="checkbox" :value="role">
          <label :for="role">{{ t[role] }}</label><small>{{ ROLES[role] }}</small>
        </div>
      </div>
      <Field :label="user ? t.newPassword : t.password" :hint="user ? t.newPasswordHint : t.passwordHint">
        <input v-model="form.password" type="password" autocomplete="new-password" :required="!user">
      </Field>
    </Modal>`,
};

const Users = {
  setup() {
    const users = useLoad(() => call("accounts/users"));
    const edit = async (user) => {
      if (!(await openDialog(UserForm, { user }))) return;
      toast(t.saved);
      await Promise.all([users.reload(), refreshSession()]);
    };
    const toggle = async ({ name, full_name, is_active }) => {
      if (is_active && !(await confirm({ title: t.askDisable(full_name), text: t.disableHint, action: t.disable, isDanger: true }))) return;
      await call("accounts/set_active", { name, is_active: !is_active });
      await users.reload();
    };
    return { t, COLUMNS, session, users, edit, toggle, formatTime };
  },
  template: `
    <PageActions><Action class="primary" icon="plus" :run="() => edit()">{{ t.addUser }}</Action></PageActions>
    <Loaded :state="users" v-slot="{ data }">
      <DataTable :columns="COLUMNS" :rows="data.rows" row-key="name" @open="edit">
        <template #roles="{ row }"><Badge v-for="role in row.roles" tone="info">{{ t[role] }}</Badge></template>
        <template #state="{ row }"><Badge :tone="row.is_active ? 'success' : ''">{{ row.is_active ? t.active : t.disabled }}</Badge></template>
        <template #last_sign_in="{ row }"><span class="faint">{{ row.last_sign_in ? formatTime(row.last_sign_in) : t.never }}</span></template>
        <template #actions="{ row }">
          <Action class="plain small" :run="() => edit(row)">{{ t.edit }}</Action>
          <Action class="plain small" :class="{ danger: row.is_active }" :disabled="row.name === session.user.name" :run="() => toggle(row)">
            {{ row.is_active ? t.disable : t.enable }}
          </Action>
        </template>
        <template #empty><Empty icon="users" :title="t.none" :text="t.noneHint" /></template>
      </DataTable>
    </Loaded>`,
};

export default { name: "users", title: t.title, summary: t.summary, icon: "users", group: "system", roles: [], component: Users };
