import { api } from "../app/api.js";

/** The queues in which that field is largest. */
export async function topQueues(field, limit) {
  const { items } = await api.get("queues", { page: 1, page_size: limit, sort: field, sort_reverse: true });
  return items;
}
