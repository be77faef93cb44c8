for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector(".chart");
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, layout, { responsive: true, displaylogo: false, showSendToCloud: false });
  for (const button of figure.querySelectorAll(".save button")) {
    button.onclick = () => Plotly.downloadImage(chart, { format: button.value, filename: "chart", scale: 2 });
  }
}
