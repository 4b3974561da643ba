/** @import {Policy, Rule, Visit} from "./types.js" */
import { get } from "./api.js";
import { h } from "./dom.js";
import { DIRECTIONS } from "./format.js";
import { live } from "./live.js";
import { routeTo } from "./route.js";
import { trialCard } from "./trial.js";
import { badge, card, facts, notice, pageHead, table } from "./widgets.js";

/** @param {Rule} rule */
function ruleCells({ name, direction, action, default: usual, observed, meaning }) {
  return [
    h("a", { href: routeTo("timeline", { rule: name }) }, h("code", "", name)),
    DIRECTIONS[direction],
    [
      badge(action),
      observed && h("small", "muted", " observed only"),
      action !== usual && h("small", "muted", ` default: ${usual}`),
    ],
    meaning.split("`").map((piece, at) => (at % 2 ? h("code", "", piece) : piece)),
  ];
}

/**
 * @param {Policy} policy
 * @param {HTMLElement} trial Kept across a reload, with what was typed into it
 */
function policyView({ version, hash, mode, warnings, rules, source }, trial) {
  const inForce = facts([
    ["Version", h("b", "", version)],
    ["Mode", badge(mode)],
    ["SHA-256", h("code", "", hash)],
  ]);
  const risks = warnings.map((text) => notice("warn", h("b", "", "Warning: "), text));
  const ruleTable = table(["Rule", "Direction", "Action", "Applies when"], rules.map(ruleCells));
  return [
    card("In force", inForce, risks),
    trial,
    card("Rules", h("div", "rule-table", ruleTable)),
    card("Source", h("pre", "mail-text source", source)),
  ];
}

/** @param {Visit} visit */
export function policyPage({ session, signal }) {
  const trial = trialCard(session);
  /** @param {Policy} policy */
  function render(policy) {
    trial.withdrawVerdict();
    return policyView(policy, trial.element);
  }
  return [pageHead("Policy"), live(() => get("policy"), render, signal)];
}
