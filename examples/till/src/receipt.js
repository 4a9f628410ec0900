import { formatMoney } from './money.js';
import { subtotal, total } from './total.js';

export function receipt(items, options) {
  const lines = items.map((item) => `${item.quantity} x ${item.name}: ${formatMoney(subtotal([item]))}`);
  return [...lines, `Total: ${formatMoney(total(items, options))}`].join('\n');
}
