export { recap } from "./recap.js";
export { planOf } from "./todo.js";
