// Answers TestAgreesWithMomentJS: each time in each layout, then as seen from its "now".
import { readFileSync } from "node:fs";
import moment from "moment";

const { layouts, times, nows } = JSON.parse(readFileSync(0, "utf8"));
const rows = times.map((time, i) => [...layouts.map((layout) => moment(time).format(layout)), moment(time).from(nows[i])]);
console.log(JSON.stringify(rows));
