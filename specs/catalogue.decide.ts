import type { Handlers, ListProductsState } from '../generated/catalogue/types.js';

/** Upper case, because the lower case of a Greek sigma depends on whether the word ends there. */
function searchable(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
}

function listing({ page }: ListProductsState) {
  return { items: page.items.map((product, at) => ({ sku: page.keys[at] as string, ...product })), next: page.next };
}

export default {
  commands: {
    AddCategory({ input: { categoryId, name } }, d) {
      return d.accept({ write: [d.write('categories', categoryId, { name, mergedInto: null })] });
    },

    AddProduct({ input: { sku, ...product }, state: { category } }, d) {
      const { categoryId } = product;
      if (category.mergedInto) return d.reject('category-merged', { categoryId, mergedInto: category.mergedInto });
      return d.accept({
        write: [d.write('products', sku, { ...product, searchName: searchable(product.name) })],
        emit: [d.fact('ProductAdded', { sku, categoryId })],
      });
    },

    ChangePrice({ input: { sku, price }, state: { product } }, d) {
      return d.accept({ write: [d.write('products', sku, { ...product, price })] });
    },

    MergeCategories({ input: { from, into }, state: { source, target } }, d) {
      if (from === into) return d.reject('same-category');
      if (source.mergedInto) return d.reject('category-merged', { categoryId: from, mergedInto: source.mergedInto });
      if (target.mergedInto) return d.reject('category-merged', { categoryId: into, mergedInto: target.mergedInto });
      return d.accept({
        write: [d.write('categories', from, { ...source, mergedInto: into })],
        emit: [d.fact('CategoriesMerged', { from, into })],
        send: [d.send('RemapProducts', { from, into, after: null })],
      });
    },

    RemapProducts({ input, state: { target, page } }, d) {
      // The target's own remapping may be over, and would leave these products behind.
      if (target?.mergedInto) {
        return d.accept({ send: [d.send('RemapProducts', { ...input, into: target.mergedInto })] });
      }
      const write = page.items.map((product, at) =>
        d.write('products', page.keys[at] as string, { ...product, categoryId: input.into }),
      );
      const send = page.next === null ? [] : [d.send('RemapProducts', { ...input, after: page.next })];
      return d.accept({ write, send });
    },
  },

  queries: {
    ListProducts: ({ state }, d) => d.answer(listing(state)),
    SearchProducts: ({ state }, d) => d.answer(listing(state)),
  },

  keys: {
    searchText: ({ text }) => searchable(text),
  },

  upgrades: {
    products: [(product) => ({ ...product, searchName: searchable(product.name) })],
  },
} satisfies Handlers;
