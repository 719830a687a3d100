// A plain script in the head, so that the wrong theme is never painted.
{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.style.colorScheme = localStorage.theme ?? "";

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const wanted = (root.style.colorScheme || system()) === "dark" ? "light" : "dark";
    // Choosing the system's own theme goes back to following it.
    localStorage.theme = root.style.colorScheme = wanted === system() ? "" : wanted;
  });
}
