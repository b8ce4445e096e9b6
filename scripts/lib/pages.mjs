// Goes to a page through the header's menus, for the tests and scripts that drive a browser.

const OWN_SYSTEM = ["Diagnose", "Trace explorer", "Live", "Plan"];

/** The name of the header's menu that lists a page. */
export const menuOf = (name) => (OWN_SYSTEM.includes(name) ? "Examine your system" : "Learn");

const menuButton = (page, name) =>
  page
    .getByRole("navigation", { name: "Pages" })
    .getByRole("button", { name: new RegExp(`^${menuOf(name)}`) });

export async function goTo(page, name) {
  await menuButton(page, name).click();
  await page.getByRole("navigation", { name: "Pages" }).getByRole("button", { name, exact: true }).click();
}
