// Answers TestAgreesWithRRuleJS: for each rule, the day that follows each day.
import { readFileSync } from "node:fs";
import rrule from "rrule";

const { rules, days } = JSON.parse(readFileSync(0, "utf8"));
const next = (rule, day) => {
  const dtstart = new Date(day);
  return new rrule.RRule({ ...rrule.RRule.parseText(rule), dtstart }).after(dtstart).toISOString().slice(0, 10);
};
console.log(JSON.stringify(rules.map((rule) => days.map((day) => next(rule, day)))));
