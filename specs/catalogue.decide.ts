import type { Handlers } from '../generated/catalogue/types.js';

export default {
  commands: {
    AddCategory({ input: { categoryId, name }, state }, d) {
      if (state.existing) return d.reject('category-exists', { categoryId });
      return d.accept({ write: [d.write('categories', categoryId, { name, mergedInto: null })] });
    },

    AddProduct({ input: { sku, ...product }, state: { existing, category } }, d) {
      const { categoryId } = product;
      if (existing) return d.reject('product-exists', { sku });
      if (!category) return d.reject('category-not-found', { categoryId });
      if (category.mergedInto) return d.reject('category-merged', { categoryId, mergedInto: category.mergedInto });
      return d.accept({
        write: [d.write('products', sku, product)],
        emit: [d.fact('ProductAdded', { sku, categoryId })],
      });
    },

    ChangePrice({ input: { sku, price }, state: { product } }, d) {
      if (!product) return d.reject('product-not-found', { sku });
      return d.accept({ write: [d.write('products', sku, { ...product, price })] });
    },

    MergeCategories({ input: { from, into }, state: { source, target } }, d) {
      if (from === into) return d.reject('same-category');
      if (!source) return d.reject('category-not-found', { categoryId: from });
      if (!target) return d.reject('category-not-found', { categoryId: into });
      if (source.mergedInto) return d.reject('category-merged', { categoryId: from, mergedInto: source.mergedInto });
      if (target.mergedInto) return d.reject('category-merged', { categoryId: into, mergedInto: target.mergedInto });
      return d.accept({
        write: [d.write('categories', from, { ...source, mergedInto: into })],
        emit: [d.fact('CategoriesMerged', { from, into })],
        send: [d.send('RemapProducts', { from, into, after: null })],
      });
    },

    RemapProducts({ input, state: { target, page, products } }, d) {
      // The target's own remapping may be over, and would leave these products behind.
      if (target?.mergedInto) {
        return d.accept({ send: [d.send('RemapProducts', { ...input, into: target.mergedInto })] });
      }
      // A page is not version-checked, so it only names candidates: the records decide.
      const write = Object.entries(products).flatMap(([sku, product]) =>
        product?.categoryId === input.from ? [d.write('products', sku, { ...product, categoryId: input.into })] : [],
      );
      const send = page.next === null ? [] : [d.send('RemapProducts', { ...input, after: page.next })];
      return d.accept({ write, send });
    },
  },

  queries: {
    ListProducts({ state: { page } }, d) {
      const items = page.keys.flatMap((sku, at) => {
        const product = page.items[at];
        return product ? [{ sku, ...product }] : [];
      });
      return d.answer({ items, next: page.next });
    },
  },
} satisfies Handlers;
