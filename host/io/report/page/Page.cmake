# Joins the page's sources into page.cpp. The scripts become one module, so their top-level names
# must differ, and each comes after those that it imports.
function(shoal_embed_page output)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(styles theme.css page.css figure.css)
  set(scripts dom.js format.js scale.js axes.js strokes.js chart_points.js line_chart.js paper.js
    tooltip.js controls.js figure.js columns.js log_axes.js curve_figure.js summary.js curves.js
    density_charts.js densities.js tables.js settings.js comparison.js runs_table.js
    joint_verdict.js best_figure.js overlay.js main.js)
  foreach(name IN LISTS styles)
    file(READ ${folder}/${name} text)
    string(APPEND SHOAL_PAGE_STYLE "${text}")
  endforeach()
  foreach(name IN LISTS scripts)
    file(READ ${folder}/${name} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND SHOAL_PAGE_SCRIPT "${text}")
  endforeach()
  file(READ ${folder}/page.html text)
  string(CONFIGURE "${text}" SHOAL_PAGE @ONLY)
  configure_file(${folder}/page.cpp.in ${output} @ONLY)

  set(sources page.html ${styles} ${scripts})
  list(TRANSFORM sources PREPEND ${folder}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
endfunction()
